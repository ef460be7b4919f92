import { expect, test } from "vitest";
import { judgeRequests } from "@/server/auth/own-machine";
import { backendForTest } from "../support/fixtures";
import { OUTSIDERS, sendAs } from "../support/outsiders";

test("the demo's console opens, and its session counts, only on the machine itself", async () => {
  const backend = await backendForTest();
  backend.services.config.isDemo = true;
  const { port } = new URL(backend.url);
  const open = (caller) => sendAs(caller, port, "POST /api/demo/staff");
  for (const claim of ["", "undefined", "yes"]) {
    const early = await open({ headers: { "x-payonce-own-machine": claim } });
    expect(early.status, "before requests are judged").toBe(404);
  }

  judgeRequests();
  for (const host of ["127.0.0.1", "[::1]", "shop.localhost"]) {
    expect((await open({ headers: { host: `${host}:${port}` } })).status, host).toBe(303);
  }
  const cookie = (await open({})).headers["set-cookie"][0].split(";")[0];
  const read = (caller) =>
    sendAs(
      { ...caller, headers: { ...caller.headers, cookie } },
      port,
      "GET /api/trpc/account.get",
    );
  expect((await read({})).text).toContain('"isStaff":true');
  for (const [name, caller] of Object.entries(OUTSIDERS)) {
    const seen = [(await open(caller)).status, JSON.parse((await read(caller)).text).result.data];
    expect(seen, name).toEqual([404, null]);
  }
});
