// The simulator's finer points. At Stripe they depend on the account, or the shop does not rely on
// them. What it does rely on is in contract/.
import { describe, expect, test } from "vitest";
import { connect, failureOf, ORDER, RETURN_URL, setUp } from "./test-setup";

const newToken = (stripe, payment_method = "pm_card_visa", rest = {}) =>
  stripe.testHelpers.confirmationTokens.create({ payment_method, ...rest });
const withToken = (token) => ({ confirmation_token: token.id, return_url: RETURN_URL });

describe("intents", () => {
  test("a token pays only once, when creating and confirming are one call", async () => {
    const { stripe, intents } = await setUp();
    const params = { ...ORDER, confirm: true, ...withToken(await newToken(stripe)) };
    await intents.create(params);
    expect(await failureOf(intents.create(params))).toMatchObject({
      statusCode: 400,
      code: "payment_intent_confirmation_token_invalid",
    });
  });

  test("a card that Radar blocks is declined as fraudulent", async () => {
    const { pay } = await setUp();
    expect(await failureOf(pay("pm_card_radarBlock"))).toMatchObject({
      type: "StripeCardError",
      decline_code: "fraudulent",
      charge: expect.stringMatching(/^ch_/),
    });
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
});

describe("refusals", () => {
  const manyKeys = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`k${n}`, "v"]));
  const cardsOnly = { allowed_payment_method_types: ["card"] };

  test.each([
    [{ amount: 49 }, { code: "amount_too_small" }],
    [{ amount: 29, currency: "gbp" }, { code: "amount_too_small" }],
    [{ amount: 100_000_000 }, { code: "amount_too_large" }],
    [{ ...cardsOnly, amount: 1_000_000_000_000 }, { code: "amount_too_large" }],
    [{ currency: "bgn" }, { param: "currency" }],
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
