import { randomUUID } from "node:crypto";
import { describe, expect } from "vitest";
import { intentParams, toIntent } from "../../server/stripe/intent";
import { ORDER, RETURN_URL } from "../test-setup";
import { newKey, refusalOf, test, WRONG_STATE, winnersOf } from "./fixtures";

const DECLINED = "pm_card_visa_chargeDeclined";
const CHALLENGED = "pm_card_threeDSecure2Required";

const withToken = (id) => ({ confirmation_token: id, return_url: RETURN_URL });

describe("Payments", () => {
  test("the shop's own two calls work: the first charges nothing, the second the exact amount", async ({
    account,
  }) => {
    const { intents, newToken } = account;
    const ids = { paymentId: randomUUID(), installationId: randomUUID() };
    const { create, confirm } = intentParams({
      ...ORDER,
      ...ids,
      orderId: randomUUID(),
      confirmationToken: (await newToken()).id,
      methods: ["card"],
      returnUrl: RETURN_URL,
      description: "PayOnce check",
      email: "buyer@example.com",
      shipTo: { name: "Buyer", line1: "1 Main Street", line2: "", city: "Austin", country: "US" },
      record: {},
    });
    const created = toIntent(await intents.create(create, newKey()));
    expect(created).toMatchObject({
      status: "requires_payment_method",
      chargeId: undefined,
      lastError: undefined,
    });

    const paid = { ...ORDER, ...ids, status: "succeeded", chargeId: expect.any(String) };
    expect(toIntent(await intents.confirm(created.id, confirm, newKey()))).toMatchObject(paid);
    const read = await intents.retrieve(created.id);
    expect(toIntent(read)).toMatchObject(paid);
    expect(read.amount_received).toBe(ORDER.amount);
  });

  test("a card payment can have more than eight digits", async ({ account }) => {
    const large = { amount: 500_000_000, currency: "idr" };
    expect(await account.create(large)).toMatchObject(large);
  });

  test("a card token pays only once, and then names the payment that it paid", async ({
    account,
  }) => {
    const { stripe, intents, create, newToken } = account;
    const [token, first, second] = [await newToken(), await create(), await create()];
    expect((await stripe.confirmationTokens.retrieve(token.id)).payment_intent).toBeFalsy();
    await intents.confirm(first.id, withToken(token.id));

    expect(await refusalOf(intents.confirm(second.id, withToken(token.id)))).toMatchObject({
      status: 400,
      code: "payment_intent_confirmation_token_invalid",
    });
    expect((await stripe.confirmationTokens.retrieve(token.id)).payment_intent).toBe(first.id);
    expect((await intents.retrieve(second.id)).amount_received).toBe(0);
  });

  test("a made-up card token is refused", async ({ account: { intents, create } }) => {
    const refusal = await refusalOf(intents.confirm((await create()).id, withToken("ctoken_none")));
    expect(refusal.status).toBeOneOf([400, 404]);
    expect(refusal.code).toBeOneOf([
      "resource_missing",
      "payment_intent_confirmation_token_invalid",
    ]);
  });

  for (const [card, code, decline_code] of [
    [DECLINED, "card_declined", "generic_decline"],
    ["pm_card_visa_chargeDeclinedInsufficientFunds", "card_declined", "insufficient_funds"],
    ["pm_card_visa_chargeDeclinedLostCard", "card_declined", "lost_card"],
    ["pm_card_chargeDeclinedExpiredCard", "expired_card", "expired_card"],
    ["pm_card_chargeDeclinedIncorrectCvc", "incorrect_cvc", "incorrect_cvc"],
    ["pm_card_chargeDeclinedProcessingError", "processing_error", "processing_error"],
  ]) {
    test(`a decline (${decline_code}) is a 402, and can be read from the payment later`, async ({
      account,
    }) => {
      const { id } = await account.create();
      const reason = { type: "card_error", code, decline_code };
      expect(await refusalOf(account.confirm(id, card))).toMatchObject({ status: 402, ...reason });
      expect(await account.intents.retrieve(id)).toMatchObject({
        status: "requires_payment_method",
        amount_received: 0,
        last_payment_error: reason,
      });
    });
  }

  test("3-D Secure charges nothing yet, and its client secret can be read again", async ({
    account,
  }) => {
    const { id, status, client_secret } = await account.pay(CHALLENGED);
    const read = await account.intents.retrieve(id);
    expect([status, read.status, read.amount_received]).toEqual([
      "requires_action",
      "requires_action",
      0,
    ]);
    expect(Boolean(client_secret) && read.client_secret === client_secret, "the same secret").toBe(
      true,
    );
  });

  for (const [state, card] of [
    ["declined", DECLINED],
    ["challenged", CHALLENGED],
  ]) {
    test(`a ${state} payment can still be charged, which is why the shop cancels it`, async ({
      account,
    }) => {
      const { id } = await account.create();
      await winnersOf([account.confirm(id, card)]);
      const paid = await account.confirm(id);
      expect(paid).toMatchObject({
        status: "succeeded",
        last_payment_error: null,
        next_action: null,
      });
    });
  }

  for (const [state, card] of [["new"], ["declined", DECLINED], ["challenged", CHALLENGED]]) {
    test(`a ${state} payment can be canceled, and then never charged`, async ({ account }) => {
      const { intents, create, confirm } = account;
      const { id } = await create();
      if (card) await winnersOf([confirm(id, card)]);
      expect((await intents.cancel(id)).status).toBe("canceled");
      expect(await refusalOf(confirm(id))).toMatchObject(WRONG_STATE);
      expect(await refusalOf(intents.cancel(id))).toMatchObject(WRONG_STATE);
      expect(await intents.retrieve(id)).toMatchObject({ status: "canceled", amount_received: 0 });
    });
  }

  test("a paid payment cannot be canceled, or charged again under a new key", async ({
    account,
  }) => {
    const { id, latest_charge } = await account.pay();
    expect(await refusalOf(account.confirm(id))).toMatchObject(WRONG_STATE);
    expect(await refusalOf(account.intents.cancel(id))).toMatchObject(WRONG_STATE);
    expect(await account.intents.retrieve(id)).toMatchObject({
      status: "succeeded",
      latest_charge,
    });
  });

  test("confirmations that race under different keys charge once", async ({ account }) => {
    const { id } = await account.create();
    const winners = await winnersOf([1, 2, 3].map(() => account.confirm(id)));
    const { latest_charge, amount_received } = await account.intents.retrieve(id);
    expect([...new Set(winners.map((it) => it.latest_charge))]).toEqual([latest_charge]);
    expect(amount_received).toBe(ORDER.amount);
  });

  test("when a cancel races a confirmation, exactly one of them wins", async ({ account }) => {
    const { id } = await account.create();
    const winners = await winnersOf([account.confirm(id), account.intents.cancel(id)]);
    expect(winners.map((it) => it.status)).toEqual([(await account.intents.retrieve(id)).status]);
  });

  test("an amount below the minimum is refused by name", async ({ account: { create } }) => {
    // The minimum itself follows the account's own currency.
    expect(await refusalOf(create({ amount: 1 }))).toMatchObject({
      status: 400,
      code: "amount_too_small",
    });
  });
});
