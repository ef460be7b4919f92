import { describe, expect } from "vitest";
import { ORDER } from "../test-setup";
import { eventually, givenAccount, newKey, refusalOf, test, winnersOf } from "./fixtures";

async function paid({ stripe, pay }, card?: string) {
  const { id: payment_intent } = await pay(card);
  return {
    payment_intent,
    refund: (params = {}, key = newKey()) =>
      stripe.refunds.create({ payment_intent, ...params }, key),
    listed: async () => (await stripe.refunds.list({ payment_intent })).data,
  };
}

describe("Refunds and disputes", () => {
  test("a refund is listed under its payment at once, with the shop's id for it", async ({
    account,
  }) => {
    const [{ payment_intent, refund, listed }, other] = [await paid(account), await paid(account)];
    await other.refund({ amount: 100 });
    const params = { amount: 500, metadata: { refund_id: "ours" } };
    const { id, status } = await refund(params);

    // It is pending if the account's balance is short.
    expect(status).toBeOneOf(["succeeded", "pending"]);
    expect(await listed()).toMatchObject([{ id, payment_intent, ...params }]);
    expect(await account.stripe.refunds.retrieve(id)).toMatchObject(params);
    expect((await account.intents.retrieve(payment_intent)).status).toBe("succeeded");
  });

  test("its key, and only its key, stops a partial refund from repeating", async ({ account }) => {
    const [{ refund, listed }, key] = [await paid(account), newKey()];
    const { id } = await refund({ amount: 500 }, key);
    expect((await refund({ amount: 500 }, key)).id).toBe(id);
    await refund({ amount: 500 });
    expect((await listed()).map((it) => it.amount)).toEqual([500, 500]);
  });

  test("refunds stop at the amount paid, even when they race", async ({ account }) => {
    const { refund, listed } = await paid(account);
    const winners = await winnersOf([1, 2, 3].map(() => refund({ amount: 900 })));
    // Stripe may turn a racer away only because the charge is locked.
    expect(winners.length).toBeOneOf([1, 2]);
    expect(await listed()).toHaveLength(winners.length);

    const left = ORDER.amount - 900 * winners.length;
    expect((await refusalOf(refund({ amount: left + 1 }))).status).toBe(400);
    await refund({ amount: left });
    expect(await refusalOf(refund())).toMatchObject({
      status: 400,
      code: "charge_already_refunded",
    });
  });

  test("a payment that was never charged cannot be refunded", async ({
    account: { stripe, create },
  }) => {
    const { id } = await create();
    expect((await refusalOf(stripe.refunds.create({ payment_intent: id }))).status).toBe(400);
  });

  for (const [card, first, then] of [
    ["pm_card_pendingRefund", "pending", "succeeded"],
    ["pm_card_refundFail", "succeeded", "failed"],
  ]) {
    test(`a refund can go from ${first} to ${then}, and an event says so`, async ({
      account,
      skip,
    }) => {
      const { refunds, events } = account.stripe;
      const { id, status, created } = await (await paid(account, card)).refund();
      expect(status).toBe(first);

      const read = async () => (await refunds.retrieve(id)).status;
      await eventually(async () => expect(await read()).not.toBe(first)).catch(() => {});
      const last = await read();
      // Stripe promises no time for this step.
      skip(Boolean(givenAccount) && last === first, `Stripe still had ${id} as ${first}.`);
      expect(last).toBe(then);

      const params = { types: ["refund.updated", "refund.failed"], created: { gte: created } };
      await eventually(async () => {
        const listed = await events.list(params).autoPagingToArray({ limit: 1_000 });
        const own = listed.map((it) => it.data.object).filter((it) => it.id === id);
        expect(own.map((it) => it.status)).toContain(then);
      });
    });
  }

  test("a dispute shows what it withdrew, and its payment cannot be refunded", async ({
    account,
  }) => {
    const { disputes } = account.stripe;
    const { payment_intent, refund } = await paid(account, "pm_card_createDispute");
    const [{ id }] = await eventually(async () => {
      const { data } = await disputes.list({ payment_intent });
      expect(data).toHaveLength(1);
      return data;
    });
    expect(await disputes.retrieve(id)).toMatchObject({
      amount: ORDER.amount,
      status: "needs_response",
      reason: expect.any(String),
    });
    await eventually(async () => {
      const { balance_transactions } = await disputes.retrieve(id);
      expect(balance_transactions.filter((it) => it.amount < 0)).not.toEqual([]);
    });
    const { status, code } = await refusalOf(refund());
    expect(status).toBe(400);
    expect(code).toBeOneOf(["charge_disputed", "refund_disputed_payment"]);
  });
});
