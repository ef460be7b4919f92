// What Stripe itself is expected to do. These tests use the SDK and none of the controls.
import { describe, expect, test } from "vitest";
import { connect, failureOf, ORDER, RETURN_URL, setUp } from "./test-setup";

const newToken = (stripe, payment_method = "pm_card_visa", rest = {}) =>
  stripe.testHelpers.confirmationTokens.create({ payment_method, ...rest });
const withToken = (token) => ({ confirmation_token: token.id, return_url: RETURN_URL });
const VISA = { payment_method: "pm_card_visa", return_url: RETURN_URL };

describe("intents", () => {
  test("a token pays an intent, and then names it", async () => {
    const { stripe, intents } = await setUp();
    const token = await newToken(stripe);
    const { id, status } = await intents.create({ ...ORDER, metadata: { payment: "a" } });
    expect(status).toBe("requires_payment_method");

    expect(await intents.confirm(id, withToken(token))).toMatchObject({
      status: "succeeded",
      amount_received: 2000,
      latest_charge: expect.stringMatching(/^ch_/),
      metadata: { payment: "a" },
    });
    expect((await stripe.confirmationTokens.retrieve(token.id)).payment_intent).toBe(id);
  });

  test("a token pays only once", async () => {
    const { stripe, intents } = await setUp();
    const params = { ...ORDER, confirm: true, ...withToken(await newToken(stripe)) };
    await intents.create(params);
    expect(await failureOf(intents.create(params))).toMatchObject({
      statusCode: 400,
      code: "payment_intent_confirmation_token_invalid",
    });
  });

  test.each([
    ["pm_card_visa_chargeDeclined", "card_declined", "generic_decline"],
    ["pm_card_visa_chargeDeclinedInsufficientFunds", "card_declined", "insufficient_funds"],
    ["pm_card_visa_chargeDeclinedLostCard", "card_declined", "lost_card"],
    ["pm_card_chargeDeclinedExpiredCard", "expired_card", "expired_card"],
    ["pm_card_chargeDeclinedIncorrectCvc", "incorrect_cvc", "incorrect_cvc"],
    ["pm_card_chargeDeclinedProcessingError", "processing_error", "processing_error"],
    ["pm_card_radarBlock", "card_declined", "fraudulent"],
  ])("%s is a 402 that carries the intent", async (card, code, decline_code) => {
    const { pay } = await setUp();
    expect(await failureOf(pay(card))).toMatchObject({
      type: "StripeCardError",
      rawType: "card_error",
      code,
      decline_code,
      charge: expect.stringMatching(/^ch_/),
      payment_intent: { status: "requires_payment_method", last_payment_error: { code } },
    });
  });

  test("a declined or challenged intent can still succeed", async () => {
    const { intents, pay } = await setUp();
    const declined = (await failureOf(pay("pm_card_visa_chargeDeclined"))).payment_intent;
    const challenged = await pay("pm_card_threeDSecure2Required");
    expect(challenged.status).toBe("requires_action");
    for (const { id } of [declined, challenged]) {
      expect(await intents.confirm(id, VISA)).toMatchObject({
        status: "succeeded",
        last_payment_error: null,
        next_action: null,
      });
    }
  });

  test("a succeeded or canceled intent can be neither confirmed nor canceled", async () => {
    const { intents, pay } = await setUp();
    const canceled = await intents.cancel((await pay("pm_card_threeDSecure2Required")).id);
    expect(canceled.status).toBe("canceled");
    const refusal = { statusCode: 400, code: "payment_intent_unexpected_state" };
    for (const { id } of [canceled, await pay()]) {
      expect(await failureOf(intents.confirm(id, VISA))).toMatchObject(refusal);
      expect(await failureOf(intents.cancel(id))).toMatchObject(refusal);
    }
  });

  test("confirming needs a return_url unless redirects are off", async () => {
    const { stripe, intents } = await setUp();
    const params = { ...ORDER, confirm: true, payment_method: "pm_card_visa" };
    expect((await failureOf(intents.create(params))).message).toContain("return_url");

    const automatic_payment_methods = { enabled: true, allow_redirects: "never" };
    const direct = await intents.create({ ...params, automatic_payment_methods });
    const token = await newToken(stripe, "pm_card_visa", { return_url: RETURN_URL });
    const viaToken = await intents.create({
      ...ORDER,
      confirm: true,
      confirmation_token: token.id,
    });
    expect([direct.status, viaToken.status]).toEqual(["succeeded", "succeeded"]);
  });

  test("unknown ids are 404", async () => {
    const { stripe, intents } = await setUp();
    const missing = { statusCode: 404, code: "resource_missing" };
    expect(await failureOf(intents.retrieve("pi_none"))).toMatchObject(missing);
    expect(await failureOf(stripe.confirmationTokens.retrieve("ctoken_x"))).toMatchObject(missing);
  });
});

describe("refusals", () => {
  const manyKeys = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`k${n}`, "v"]));
  const cardsOnly = { allowed_payment_method_types: ["card"] };

  test.each([
    [{ amount: 49 }, { code: "amount_too_small" }],
    [{ amount: 29, currency: "gbp" }, { code: "amount_too_small" }],
    [{ amount: 100_000_000 }, { code: "amount_too_large" }],
    [{ amount: 20.5 }, { code: "parameter_invalid_integer" }],
    [{ amount: undefined }, { code: "parameter_missing", param: "amount" }],
    [{ currency: "abc" }, { param: "currency" }],
    [{ colour: "red" }, { code: "parameter_unknown", param: "colour" }],
    [{ payment_method_types: ["card"] }, { code: "payment_method_types_no_longer_supported" }],
    [{ ...cardsOnly, automatic_payment_methods: { enabled: true } }, {}],
    [{ ...cardsOnly, excluded_payment_method_types: ["klarna"] }, {}],
    [{ return_url: RETURN_URL }, { param: "return_url" }],
    [{ metadata: manyKeys }, {}],
    [{ metadata: { ["k".repeat(41)]: "v" } }, {}],
    [{ metadata: { k: "v".repeat(501) } }, {}],
  ])("bad parameters %#", async (params, expected) => {
    const { intents } = await setUp();
    const error = await failureOf(intents.create({ ...ORDER, ...params }));
    expect(error).toMatchObject({ statusCode: 400, rawType: "invalid_request_error", ...expected });
    expect((await intents.list()).data).toEqual([]);
  });

  test("values at the limits pass", async () => {
    const { intents } = await setUp();
    const longest = { ["k".repeat(40)]: "v".repeat(500) };
    for (const params of [
      { amount: 50, metadata: longest },
      { amount: 99_999_999, metadata: { 3: "numeric key" } },
    ]) {
      expect(await intents.create({ ...ORDER, ...params })).toMatchObject(params);
    }
  });

  test("a wrong or publishable key is 401", async () => {
    const { simulator } = await setUp();
    for (const key of ["sk_test_wrong", simulator.publishableKey]) {
      const error = await failureOf(connect(simulator.url, key).paymentIntents.list());
      expect(error.type).toBe("StripeAuthenticationError");
    }
  });
});

describe("idempotency keys", () => {
  const key = { idempotencyKey: "key" };

  test("a replay is the original body, however stale, under a new request id", async () => {
    const { intents } = await setUp();
    const first = await intents.create(ORDER, key);
    await intents.cancel(first.id);
    const replay = await intents.create({ currency: "usd", amount: 2000 }, key);

    expect(replay).toEqual(first);
    expect(first.lastResponse.headers["idempotent-replayed"]).toBeUndefined();
    expect(replay.lastResponse.headers).toMatchObject({
      "idempotent-replayed": "true",
      "original-request": first.lastResponse.requestId,
    });
    expect(replay.lastResponse.requestId).not.toBe(first.lastResponse.requestId);
  });

  test("a decline is replayed", async () => {
    const { pay } = await setUp();
    const first = await failureOf(pay("pm_card_visa_chargeDeclined", "key"));
    const replay = await failureOf(pay("pm_card_visa_chargeDeclined", "key"));
    expect(replay).toMatchObject({
      charge: first.charge,
      headers: { "idempotent-replayed": "true" },
    });
  });

  test("other parameters or another endpoint are refused", async () => {
    const { intents } = await setUp();
    const { id } = await intents.create(ORDER, key);
    const refusal = { type: "StripeIdempotencyError", statusCode: 400, code: undefined };
    expect(await failureOf(intents.create({ ...ORDER, amount: 99 }, key))).toMatchObject(refusal);
    expect(await failureOf(intents.cancel(id, {}, key))).toMatchObject(refusal);
  });

  test("a validation error leaves the key free", async () => {
    const { intents } = await setUp();
    await failureOf(intents.create({ ...ORDER, colour: "red" }, key));
    expect((await intents.create(ORDER, key)).amount).toBe(2000);
  });

  test("a key has at most 255 characters", async () => {
    const { pay } = await setUp();
    expect((await pay("pm_card_visa", "k".repeat(255))).status).toBe("succeeded");
    expect((await failureOf(pay("pm_card_visa", "k".repeat(256)))).statusCode).toBe(400);
  });

  test("a new key charges again", async () => {
    const { pay } = await setUp();
    const [first, second] = [await pay("pm_card_visa", "a"), await pay("pm_card_visa", "b")];
    expect(second.latest_charge).not.toBe(first.latest_charge);
  });
});

describe("lists", () => {
  test("intents page newest first, in both directions", async () => {
    const { intents } = await setUp();
    const ids = [];
    for (let n = 0; n < 5; n++) ids.unshift((await intents.create(ORDER)).id);

    const all = await intents.list({ limit: 2 }).autoPagingToArray({ limit: 100 });
    expect(all.map(({ id }) => id)).toEqual(ids);
    expect(await intents.list({ limit: 2, ending_before: ids[3] })).toMatchObject({
      data: [{ id: ids[1] }, { id: ids[2] }],
      has_more: true,
    });
    expect((await intents.list({ limit: 2, starting_after: ids[2] })).has_more).toBe(false);
  });

  test("events are snapshots that name their request, and filter by type", async () => {
    const { stripe, intents, pay } = await setUp();
    const { id } = (await failureOf(pay("pm_card_visa_chargeDeclined", "key"))).payment_intent;
    await intents.cancel(id);

    const types = ["payment_intent.payment_failed", "payment_intent.canceled"];
    expect((await stripe.events.list({ types })).data).toMatchObject([
      { type: types[1], data: { object: { id, status: "canceled" } } },
      {
        type: types[0],
        data: { object: { id, status: "requires_payment_method" } },
        request: { idempotency_key: "key" },
      },
    ]);
    expect((await stripe.events.list({ type: "payment_intent.*" })).data).toHaveLength(3);
  });
});
