import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { uploadPicture } from "@/server/catalog/picture-upload";
import { servePicture } from "@/server/catalog/pictures";
import { signUp } from "../support/accounts";
import { startBackend } from "../support/backend";

const ID = "field-guide";

let backend;
let staff;

beforeAll(async () => {
  backend = await startBackend();
  staff = await backend.staff();
});
afterAll(() => backend.close());

const canvas = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: "teal" } });

function upload(body, { id = ID, sender = staff, origin = backend.url } = {}) {
  const { host } = new URL(backend.url);
  const headers = { host, cookie: sender.cookie(), ...(origin && { origin }) };
  const request = new Request(backend.url, { method: "PUT", body, headers, duplex: "half" });
  return uploadPicture(backend.services, request, id);
}

const show = (headers = {}, id = ID) =>
  servePicture(backend.services.db, new Request(backend.url, { headers }), id);
const tag = async () => (await show()).headers.get("etag");

test("a refused upload says why, and changes nothing", async () => {
  const before = await tag();
  const png = await canvas(40, 30).png().toBuffer();
  const customer = backend.customer();
  await signUp(customer);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`;
  // A JPEG whose header claims 9,000 px a side.
  const vast = await canvas(8, 8).jpeg().toBuffer();
  const frame = vast.indexOf(Buffer.from([0xff, 0xc0]));
  for (const offset of [5, 7]) vast.writeUInt16BE(9000, frame + offset);
  let megabytesRead = 0;
  const long = new ReadableStream({
    pull: (it) => (++megabytesRead > 30 ? it.close() : it.enqueue(new Uint8Array(1e6))),
  });

  for (const [body, options, status, reason] of [
    [png, { sender: backend.customer() }, 401, "no_session"],
    [png, { sender: customer }, 403, "staff_only"],
    [png, { origin: "http://127.0.0.1:1" }, 403, "foreign_origin"],
    [png, { origin: null }, 403, "foreign_origin"],
    [png, { id: "missing" }, 404, "unknown_product"],
    [png, { id: "\0" }, 404, "unknown_product"],
    [null, {}, 415, "not_a_picture"],
    ["plain text", {}, 415, "not_a_picture"],
    [svg, {}, 415, "not_a_picture"],
    [`<!--ftypavif-->${svg}`, {}, 415, "not_a_picture"],
    [`GIF89a${svg}`, {}, 400, "damaged_picture"],
    [png.subarray(0, -30), {}, 400, "damaged_picture"],
    [vast, {}, 413, "too_many_pixels"],
    [long, {}, 413, "body_too_large"],
  ]) {
    const reply = await upload(body, options);
    expect([reply.status, (await reply.json()).reason]).toEqual([status, reason]);
  }
  expect(megabytesRead).toBeLessThan(15);
  expect(await tag()).toBe(before);
});

test("a photo is stored upright, small and bare, and replaces the cached one", async () => {
  const cached = { "if-none-match": `W/${await tag()}` };
  expect((await show(cached)).status).toBe(304);
  const photo = canvas(2400, 1200).withMetadata({ orientation: 6 }).jpeg();
  expect((await upload(await photo.toBuffer())).status).toBe(204);

  const reply = await show(cached);
  expect(reply.headers.get("cache-control")).toContain("no-cache");
  const stored = await sharp(Buffer.from(await reply.arrayBuffer())).metadata();
  expect(stored).toMatchObject({ format: "webp", width: 600, height: 1200 });
  expect([stored.exif, stored.icc]).toEqual([undefined, undefined]);
  for (const format of ["png", "webp", "avif", "gif"]) {
    const small = await canvas(16, 16).toFormat(format).toBuffer();
    expect((await upload(small)).status, format).toBe(204);
  }
});

test("a product without a picture has a placeholder", async () => {
  await backend.sql`delete from product_pictures where product_id = 'wallpapers'`;
  expect(await (await show({}, "wallpapers")).text()).toContain("<svg");
  await expect(show({}, "missing")).rejects.toThrow("no such product");
});
