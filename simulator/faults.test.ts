import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { failureOf, ORDER, RETURN_URL, setUp } from "./test-setup";

const VISA = { payment_method: "pm_card_visa", return_url: RETURN_URL };
const wasReplayed = (intent) => intent.lastResponse.headers["idempotent-replayed"] === "true";

describe("faults", () => {
  test.each([
    ["drop_request", { type: "StripeConnectionError" }],
    ["rate_limit", { statusCode: 429, headers: { "stripe-rate-limited-reason": "endpoint-rate" } }],
    ["lock_timeout", { statusCode: 429, code: "lock_timeout", requestId: undefined }],
    ["key_in_use", { statusCode: 409, code: "idempotency_key_in_use" }],
    ["unauthorized", { statusCode: 401 }],
    ["unavailable", { statusCode: 503 }],
    ["html_502", { type: "StripeAPIError", statusCode: undefined }],
  ])("%s runs nothing and leaves the key free", async (effect, expected) => {
    const { simulator, pay } = await setUp();
    simulator.addFault({ on: "create_intent", effect });
    expect(await failureOf(pay("pm_card_visa", "key"))).toMatchObject(expected);
    expect(simulator.intents()).toEqual([]);
    expect(wasReplayed(await pay("pm_card_visa", "key"))).toBe(false);
    expect(simulator.faultCounts()).toEqual({ [effect]: 1 });
  });

  test("after a dropped reply the same key replays, and a new key charges twice", async () => {
    const { simulator, pay } = await setUp();
    simulator.addFault({ on: "*", effect: "drop_reply" });
    expect((await failureOf(pay("pm_card_visa", "key"))).type).toBe("StripeConnectionError");
    expect(wasReplayed(await pay("pm_card_visa", "key"))).toBe(true);
    expect(simulator.charges()).toHaveLength(1);
    await pay("pm_card_visa", "another");
    expect(simulator.charges()).toHaveLength(2);
  });

  test("the SDK's default client sees a reset, and resends under the same key", async () => {
    const { simulator } = await setUp();
    const { hostname: host, port } = new URL(simulator.url);
    const stripe = new Stripe(simulator.secretKey, { host, port, protocol: "http" });
    simulator.addFault({ on: "create_intent", effect: "drop_reply" });
    await stripe.v1.paymentIntents.create(ORDER, { idempotencyKey: "key" });
    expect(simulator.requests()).toMatchObject([
      { idempotencyKey: "key", replayed: false, fault: "drop_reply", params: { amount: "2000" } },
      { idempotencyKey: "key", replayed: true, status: 200 },
    ]);
  });

  test.each([
    ["stored_500", 0],
    ["stored_500_after_work", 1],
  ])("%s is replayed, with %i charges", async (effect, charges) => {
    const { simulator, pay } = await setUp();
    simulator.addFault({ on: "create_intent", effect, times: 2 });
    expect((await failureOf(pay("pm_card_visa", "key"))).statusCode).toBe(500);
    expect(await failureOf(pay("pm_card_visa", "key"))).toMatchObject({
      statusCode: 500,
      headers: { "idempotent-replayed": "true", "stripe-should-retry": "false" },
    });
    expect(simulator.charges()).toHaveLength(charges);
    expect(simulator.faultCounts()).toEqual({ [effect]: 1 });
  });

  test("late work charges a live intent, and not a canceled one", async () => {
    const { simulator, intents } = await setUp();
    const [canceled, live] = [await intents.create(ORDER), await intents.create(ORDER)];
    const effect = "stored_500_late_work";
    simulator.addFault({ on: "confirm_intent", effect, times: 2, lateByMs: 700 });
    await failureOf(intents.confirm(canceled.id, VISA));
    await intents.cancel(canceled.id);
    await failureOf(intents.confirm(live.id, VISA));
    expect(simulator.charges()).toEqual([]);

    // The live intent's work is due last, so its charge shows that both have had their turn.
    await expect.poll(() => simulator.charges(), { timeout: 4000 }).not.toEqual([]);
    expect(simulator.charges()).toMatchObject([{ intentId: live.id }]);
  });

  test("the first matching fault applies, until it is removed", async () => {
    const { simulator, intents, pay } = await setUp();
    const when = (request) => request.idempotencyKey === "chosen";
    const remove = simulator.addFault({ on: "*", effect: "unauthorized", times: Infinity, when });
    simulator.addFault({ on: "create_intent", effect: "unavailable", times: Infinity });
    const statusFor = async (key) => (await failureOf(pay("pm_card_visa", key))).statusCode;

    expect([await statusFor("chosen"), await statusFor("other")]).toEqual([401, 503]);
    expect((await intents.list()).data).toEqual([]);
    remove();
    expect(await statusFor("chosen")).toBe(503);
    simulator.clearFaults();
    expect((await pay()).status).toBe("succeeded");
  });

  test("the rate limit counts each endpoint apart", async () => {
    const { simulator, intents, pay } = await setUp({ rateLimit: 2 });
    await Promise.allSettled([pay(), pay(), pay()]);
    expect(simulator.requests().map(({ status }) => status)).toEqual([200, 200, 429]);
    expect((await intents.list()).data).toHaveLength(2);
    simulator.setRateLimit(null);
    expect((await pay()).status).toBe("succeeded");
  });
});

describe("timing", () => {
  test("a duplicate gets 409 while the latency is being spent", async () => {
    const { simulator, pay } = await setUp({ latencyMs: 300 });
    const startedAt = performance.now();
    await Promise.allSettled([pay("pm_card_visa", "key"), pay("pm_card_visa", "key")]);
    expect(performance.now() - startedAt).toBeGreaterThan(295);
    expect(simulator.requests().map(({ status }) => status)).toEqual([200, 409]);
    expect(simulator.charges()).toHaveLength(1);
  });

  test.each([
    { at: "before", chargesWhileHeld: 0, duplicate: { status: 200, replayed: false } },
    { at: "during", chargesWhileHeld: 0, duplicate: { status: 409 } },
    { at: "after", chargesWhileHeld: 1, duplicate: { status: 200, replayed: true } },
  ])("a request held $at its work", async ({ at, chargesWhileHeld, duplicate }) => {
    const { simulator, pay } = await setUp();
    const hold = simulator.hold({ on: "create_intent", at });
    const first = pay("pm_card_visa", "key");
    await hold.reached;
    expect(simulator.charges()).toHaveLength(chargesWhileHeld);

    await Promise.allSettled([pay("pm_card_visa", "key")]);
    expect(simulator.requests()).toMatchObject([{ status: null }, duplicate]);
    hold.release();
    expect((await first).status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test("a request still runs after its client has gone", async () => {
    const { simulator, intents } = await setUp();
    const hold = simulator.hold({ on: "create_intent", at: "before" });
    const call = intents.create({ ...ORDER, ...VISA, confirm: true }, { timeout: 500 });
    await Promise.all([hold.reached, failureOf(call)]);
    hold.release();
    await expect.poll(() => simulator.charges()).toHaveLength(1);
  });
});
