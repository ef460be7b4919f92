import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { createRestApi } from "@/server/rest/http";
import { idempotentProcedure, mergeRouters, router } from "@/server/trpc/procedures";
import { appRouter } from "@/server/trpc/router";
import { startBackend } from "../support/backend";
import { hasPostgres } from "../support/database";
import { atCheckout, cards, inParallel } from "../support/fixtures";
import { readContract } from "../support/rest-contract";

const gifts = [];
const giftProcedure = () =>
  idempotentProcedure({
    input: z.object({ count: z.int(), to: z.string(), note: z.string().default("") }),
    output: z.object({ id: z.int() }),
    rest: { path: "/gifts/{to}/{count}", location: ({ id }) => `/gifts/${id}` },
  }).mutation(({ ctx, input }) => ctx.finish(async () => ({ id: gifts.push(input) })));

let backend;
let simulator;
let contract;
let earlierCharges;

beforeAll(async () => {
  backend = await startBackend({
    router: mergeRouters(appRouter, router({ gift: giftProcedure() })),
  });
  simulator = backend.simulator;
  contract = await readContract(backend.url);
});
beforeEach(() => {
  earlierCharges = simulator.charges().length;
});
afterAll(() => backend.close());

const newCharges = () => simulator.charges().length - earlierCharges;
const isReplay = (reply) => reply.headers.get("idempotent-replayed") === "true";
const essence = (reply) => [reply.status, reply.text, reply.headers.get("location")];
const refusal = (reply) => `${reply.status} ${reply.body.reason}`;

async function appAtCheckout(card?) {
  const app = contract.client();
  const { key, body } = await app.prepareCheckout(simulator, card);
  const pay = (options?) => app.send("POST /payments", { key, body, ...options });
  return { ...app, key, body, pay };
}

describe("a key", () => {
  test("pays once, bare or quoted, and a replay repeats status, body and Location", async () => {
    const { send, pay, key, body } = await appAtCheckout();
    const first = await pay();
    expect([first.status, first.body.status, isReplay(first)]).toEqual([201, "succeeded", false]);

    const reordered = Object.fromEntries(Object.entries(body).reverse());
    for (const options of [
      {},
      { key: `"${key}"` },
      { body: { ...reordered, idempotencyKey: key } },
    ]) {
      const replay = await pay(options);
      expect([...essence(replay), isReplay(replay)]).toEqual([...essence(first), true]);
    }
    const order = await send(`GET ${first.headers.get("location").replace("/api/v1", "")}`);
    expect(order.body).toMatchObject({ id: first.body.orderId, status: "paid" });
    expect(refusal(await pay({ body: { ...body, email: "b@example.com" } }))).toBe(
      "422 key_reused",
    );
    expect(newCharges()).toBe(1);
  });

  test.each(["REST", "tRPC"])("sent through %s first is one operation in both", async (first) => {
    const { customer, input } = await atCheckout(backend);
    // The server trims and lowers these, and the fingerprint must not depend on where it does.
    const typed = { email: " Zoë@Example.com ", discountCode: "welcome 10", expectedTotal: 1710 };
    const { idempotencyKey: key, ...body } = { ...input, ...typed };
    const headers = { cookie: customer.cookie() };
    const viaRest = () => contract.client().send("POST /payments", { key, body, headers });
    const viaTrpc = () => customer.mutate("checkout.pay", { ...body, idempotencyKey: key });

    const [one, other] = first === "REST" ? [viaRest, viaTrpc] : [viaTrpc, viaRest];
    const replies = [await one(), await other()];
    const [made, replayed] = replies.map((it) => it.data ?? it.body);
    expect([made.status, replayed, replies.map(isReplay)]).toEqual([
      "succeeded",
      made,
      [false, true],
    ]);
    expect(newCharges()).toBe(1);
  });

  test.skipIf(!hasPostgres)("sent 20 times at once to two instances charges once", async () => {
    const urls = [backend.url, (await backend.addInstance()).url];
    const { pay } = await appAtCheckout();
    const replies = await inParallel(20, (index) => pay({ url: urls[index % 2] }));
    expect(replies.map(essence)).toEqual(Array(20).fill(essence(replies[0])));
    expect([replies[0].status, replies.filter(isReplay).length, newCharges()]).toEqual([
      201, 19, 1,
    ]);
  });

  test.skipIf(!hasPostgres)("that is still running is a 409 with Retry-After", async () => {
    const { url } = await backend.addInstance({ IDEMPOTENCY_WAIT_MS: "0" });
    const { pay } = await appAtCheckout();
    const confirm = simulator.hold({ on: "confirm_intent", at: "after" });
    const first = pay();
    await confirm.reached;
    const busy = await pay({ url });
    confirm.release();
    expect([refusal(busy), busy.headers.get("retry-after")]).toEqual(["409 still_running", "1"]);
    expect(busy.body.final).toBeUndefined();
    expect([(await first).text, newCharges()]).toEqual([(await pay({ url })).text, 1]);
  });

  test.each([
    [cards.declined, {}, 402, "declined"],
    [undefined, { expectedTotal: 5 }, 412, "total_changed"],
  ])("replays a final refusal (%s, %o)", async (card, changes, status, reason) => {
    const { pay, body } = await appAtCheckout(card);
    const send = () => pay({ body: { ...body, ...changes } });
    const [first, replay] = [await send(), await send()];
    expect(first.headers.get("content-type")).toBe("application/problem+json");
    expect(first.body).toMatchObject({ status, reason, final: true, type: "about:blank" });
    expect([replay.text, isReplay(replay), newCharges()]).toEqual([first.text, true, 0]);
  });
});

describe("an answer that is not final is a 202", () => {
  test("until the bank's challenge is passed", async () => {
    const { send, pay, key } = await appAtCheckout(cards.challenge);
    const open = await pay();
    expect([open.status, open.body.status]).toEqual([202, "requires_action"]);
    const order = await send(`GET /orders/${open.body.orderId}`);
    expect([order.status, order.body.status]).toEqual([200, "pending"]);
    expect((await send("GET /cart")).body.payment.idempotencyKey).toBe(key);
    const resume = () => send("POST /payments/resume", { body: { idempotencyKey: key } });
    expect([(await resume()).status, isReplay(await pay())]).toEqual([202, false]);

    simulator.completeChallenge(open.body.clientSecret.split("_secret")[0], "pass");
    expect([(await resume()).status, (await pay()).status, newCharges()]).toEqual([200, 201, 1]);
  });

  test("while Stripe is silent, and abandoning the key settles it", async () => {
    const { send, pay, key } = await appAtCheckout();
    const mend = simulator.addFault({
      on: "confirm_intent",
      effect: "drop_request",
      times: Infinity,
    });
    const open = await pay();
    mend();
    expect([open.status, open.body.status, open.headers.get("retry-after")]).toEqual([
      202,
      "pending",
      "1",
    ]);
    // As from a client that gives every POST a key of its own.
    const outcome = await send("POST /payments/abandon", {
      key: "fresh",
      body: { idempotencyKey: key },
    });
    expect(outcome.body).toMatchObject({ status: "failed", paymentId: open.body.paymentId });
    expect([outcome.status, refusal(await pay()), newCharges()]).toEqual([200, "402 canceled", 0]);
  });
});

describe("bad input moves no money, and leaves the key free", () => {
  const text = { "content-type": "text/plain" };
  test.each([
    ["no key", { key: undefined }, "400 key_missing", /Idempotency-Key header is missing/],
    ["an empty quoted key", { key: '""' }, "400 key_invalid", /1 to 255/],
    ["half a quote", { key: '"abc' }, "400 key_invalid", /Idempotency-Key/],
    ["two keys", { key: "a, b" }, "400 key_invalid", /Idempotency-Key/],
    ["a long key", { key: "k".repeat(256) }, "400 key_invalid", /1 to 255/],
    ["another key in the body", { with: { idempotencyKey: "b" } }, "400 invalid_input", /differs/],
    ["a total as text", { with: { expectedTotal: "1900" } }, "400 invalid_input", /expectedTotal/],
    ["an unknown field", { with: { amount: 1 } }, "400 invalid_input", /amount/],
    ["no body", { body: undefined }, "400 invalid_input", /cartId/],
    ["broken JSON", { rawBody: "{" }, "400 invalid_json", /not valid JSON/],
    ["a list", { body: [] }, "400 invalid_json", /JSON object/],
    ["null", { body: null }, "400 invalid_json", /JSON object/],
    ["plain text", { headers: text }, "415 wrong_content_type", /application\/json/],
    ["a foreign Origin", { headers: { origin: "null" } }, "403 foreign_origin", /Origin/],
    ["no credentials", { headers: { authorization: "" } }, "401 no_session", /bearer token/],
  ])("%s", async (_, options, expected, detail) => {
    const { pay, body } = await appAtCheckout();
    const reply = await pay({ body: { ...body, ...options.with }, ...options });
    expect([refusal(reply), newCharges()]).toEqual([expected, 0]);
    expect(reply.body.detail).toMatch(detail);
    expect((await pay({ headers: { origin: backend.url } })).status).toBe(201);
  });
});

test("paths, methods and parameters are checked, and fields are named", async () => {
  const { send } = await appAtCheckout();
  const wrongMethod = await send("GET /cart/items/field-guide");
  expect([refusal(wrongMethod), wrongMethod.headers.get("allow")]).toEqual([
    "405 wrong_method",
    "PUT, DELETE",
  ]);
  for (const [request, expected] of [
    ["GET /nothing", "404 unknown_path"],
    ["POST /openapi.json", "405 wrong_method"],
    ["GET /orders/1", "400 invalid_input"],
    ["GET /orders?cursor=a&cursor=b", "400 invalid_input"],
    ["DELETE /cart/items/%E0%A4%A", "400 invalid_input"],
    ["GET /wallet", "401 sign_in_required"],
  ]) {
    expect(refusal(await send(request)), request).toBe(expected);
  }
  const { body } = await send("PUT /cart/items/field-guide", { body: { quantity: 0 } });
  expect(body.fieldErrors).toEqual({ quantity: expect.stringContaining("1 to 999") });
  expect([(await send("GET /orders/?cursor=")).status, (await send("HEAD /cart")).status]).toEqual([
    200, 200,
  ]);
});

test("the shop, the cart and the orders read as they do through tRPC", async () => {
  const app = await appAtCheckout();
  await app.pay();
  await app.send("PUT /cart/items/icon-set", { body: { quantity: 2 } });
  const { body: cart } = await app.send("PUT /cart/items/field-guide", { body: { quantity: 1 } });
  const [trpc, asApp] = [
    backend.customer(),
    { headers: { authorization: `Bearer ${app.token()}` } },
  ];
  for (const [path, procedure] of Object.entries({
    "/shop": "shop.get",
    "/countries": "shop.countries",
    "/products": "catalog.list",
    "/account": "account.get",
    "/cart": "cart.get",
    "/orders": "orders.list",
  })) {
    const { data } = await trpc.query(procedure, undefined, asApp);
    expect((await app.send(`GET ${path}`)).body, path).toEqual(data);
  }
  expect((await app.send("GET /products?page=2")).body).toEqual({ products: [], nextPage: null });
  expect((await app.send("DELETE /cart/items/icon-set")).body.total).toBe(1900);
  const quote = await app.send("POST /cart/quote", {
    body: { cartId: cart.id, discountCode: "WELCOME10" },
  });
  expect([quote.status, quote.body.total]).toEqual([200, 1710]);

  // Serving REST must not have made the shared schemas lenient.
  const item = { productId: "icon-set", quantity: "2" };
  expect((await trpc.mutate("cart.setItem", item, asApp)).status).toBe(400);
});

test("a 500 is masked, and its key can be sent again", async () => {
  const { pay } = await appAtCheckout();
  await backend.sql`alter table orders rename to orders_away`;
  const failed = await pay();
  await backend.sql`alter table orders_away rename to orders`;
  expect(failed.body).toEqual({
    type: "about:blank",
    title: "Internal Server Error",
    status: 500,
    detail: "Something went wrong on our side.",
    reason: "internal",
  });
  expect([(await pay()).status, newCharges()]).toEqual([201, 1]);
});

test("a new keyed procedure joins by one option, and its path is part of its input", async () => {
  const app = await appAtCheckout();
  const made = await app.send("POST /gifts/Zo%C3%AB%2F2/3", { key: "gift" });
  expect(essence(made)).toEqual([201, '{"id":1}', "/api/v1/gifts/1"]);

  const input = { idempotencyKey: "gift", to: "Zoë/2", count: 3 };
  const headers = { authorization: `Bearer ${app.token()}` };
  expect(isReplay(await backend.customer().mutate("gift", input, { headers }))).toBe(true);
  expect(refusal(await app.send("POST /gifts/Zo%C3%AB%2F2/4", { key: "gift" }))).toBe(
    "422 key_reused",
  );
  expect(refusal(await app.send("POST /gifts/a/three", { key: "other" }))).toBe(
    "400 invalid_input",
  );
  expect(gifts).toEqual([{ ...input, note: "" }]);

  const twice = router({ one: giftProcedure(), other: giftProcedure() });
  expect(() => createRestApi(twice)).toThrow(/Duplicate procedure/);
});

test("the document describes requests as the server takes them", async () => {
  const { paths, components } = contract.document;
  const { body, key } = await appAtCheckout();
  const pay = paths["/payments"].post;
  const errorsIn = (it) =>
    contract.errorsIn(pay.requestBody.content["application/json"].schema, it);
  expect(errorsIn(body)).toBeNull();
  expect(errorsIn({ ...body, cartId: undefined })).toMatch(/cartId/);
  expect(errorsIn({ ...body, idempotencyKey: key })).toMatch(/additional/);
  expect(pay.parameters).toMatchObject([{ name: "Idempotency-Key", in: "header", required: true }]);
  expect(pay.responses).not.toHaveProperty("200");
  expect(paths["/cart/quote"].post.responses).not.toHaveProperty("202");
  expect([pay, paths["/cart"].get, paths["/products"].get].map((it) => it.security)).toEqual([
    [{ bearer: [] }, { cookie: [] }],
    [{ bearer: [] }, { cookie: [] }, {}],
    [],
  ]);
  expect(Object.keys(components.schemas).filter((name) => !/^[A-Z]/.test(name))).toEqual([]);
});
