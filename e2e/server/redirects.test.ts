import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { atCheckout, inParallel } from "../support/fixtures";
import { methodsForTest } from "../support/methods";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A customer who has been sent to their bank. */
async function atBank(shop, card = "ideal", productId = "field-guide") {
  const bought = await shop.buy({ card, productId });
  const intentId = shop.lastIntentId();
  const returnUrl = shop.simulator.returnUrlOf(intentId);
  const token = new URL(returnUrl).pathname.split("/").at(-1);
  const outcomeFor = async (visitor) =>
    (await visitor.query("payments.afterReturn", { token })).data;
  return { ...bought, intentId, returnUrl, token, outcomeFor };
}

const follow = (url) => fetch(url, { redirect: "manual" });

test("each redirect method pays once, by a return with no cookie, and is named", async () => {
  const shop = await methodsForTest();
  const { simulator, backend } = shop;
  const names = { ideal: "iDEAL", bancontact: "Bancontact", klarna: "Klarna", paypal: "PayPal" };
  for (const [method, name] of Object.entries(names)) {
    const { pay, intentId, returnUrl, token, orders, outcomeFor } = await atBank(shop, method);
    expect((await pay()).data).toMatchObject({
      ...{ status: "requires_action", method },
      redirectUrl: expect.stringContaining("/bank/"),
    });

    // Before Stripe knows.
    await follow(returnUrl);
    expect((await outcomeFor(backend.customer())).status).toBe("pending");
    simulator.answerBank(intentId, "approve");
    const replies = await inParallel(3, () => follow(returnUrl));
    expect(replies.map((it) => [it.status, it.headers.get("location")])).toEqual(
      Array(3).fill([303, `/payments/${token}`]),
    );
    expect(await orders()).toMatchObject([{ status: "paid", method }]);
    expect((await shop.mails()).at(-1).body).toContain(`Paid with ${name}: €19.00`);
  }
  expect([simulator.charges().length, (await shop.mails()).length]).toEqual([4, 4]);
  expect(backend.logs()).not.toContain("_secret_");
  expect(await backend.audit()).toEqual([]);
});

test("a return opens the outcome alone, and a forged one opens and changes nothing", async () => {
  const shop = await methodsForTest();
  const { simulator, backend } = shop;
  const other = await atBank(shop);
  const { customer, orderId, paymentId, intentId, token, outcomeFor, orders } = await atBank(shop);

  // The query is anyone's to write.
  await follow(simulator.returnUrlOf(intentId, "succeeded"));
  await follow(simulator.returnUrlOf(intentId, "failed"));
  expect(await orders()).toMatchObject([{ status: "pending", needsCustomer: true }]);

  simulator.answerBank(intentId, "approve");
  const calls = simulator.requests().length;
  const forgeries = [token.replace(paymentId, other.paymentId), paymentId, `${token}0`, "é", ""];
  for (const forged of forgeries) {
    const reply = await customer.query("payments.afterReturn", { token: forged });
    expect([reply.status, reply.error.data.reason]).toEqual([404, "unknown_link"]);
  }
  expect(simulator.requests()).toHaveLength(calls);

  const outcome = { paymentId, status: "succeeded", method: "ideal" };
  expect(await outcomeFor(other.customer)).toEqual({ ...outcome, orderId: null });
  expect(await outcomeFor(backend.customer())).toEqual({ ...outcome, orderId: null });
  expect(await outcomeFor(customer)).toEqual({ ...outcome, orderId });
});

test("another method joins a redirect that can still charge, and pays only after its refusal", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  const { customer, input, orderId, intentId, returnUrl, pay } = await atBank(shop);
  const byCard = () =>
    customer.mutate("checkout.pay", {
      ...input,
      ...{ idempotencyKey: randomUUID(), confirmationToken: simulator.createToken() },
    });
  expect((await byCard()).data).toMatchObject({ orderId, method: "ideal" });

  simulator.answerBank(intentId, "refuse");
  await follow(returnUrl);
  expect(simulator.intents().map((it) => it.status)).toEqual(["canceled"]);
  expect((await pay()).error.data.reason).toBe("bank_refused");
  expect((await customer.query("cart.get")).data).toMatchObject({
    id: input.cartId,
    payment: null,
  });
  expect((await byCard()).data).toMatchObject({ status: "succeeded", method: "card" });
  expect(simulator.charges()).toHaveLength(1);
});

test("a customer who never returns gets their order, or has their method's whole window", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  const [paid, ideal, klarna] = [
    await atBank(shop),
    await atBank(shop),
    await atBank(shop, "klarna"),
  ];
  const statuses = () =>
    Promise.all([paid, ideal, klarna].map(async (it) => (await it.orders())[0].status));
  simulator.answerBank(paid.intentId, "approve");

  await shop.reconcileAfter(59 * MINUTE);
  expect(await statuses()).toEqual(["paid", "pending", "pending"]);
  expect((await shop.read("attention")).count).toBe(0);
  await shop.reconcileAfter(2 * MINUTE);
  expect(await statuses()).toEqual(["paid", "canceled", "pending"]);

  const reads = () => paid.calls("retrieve_intent").length;
  await shop.reconcileAfter(40 * HOUR);
  const before = reads();
  await shop.reconcileAfter(5 * HOUR);
  expect([reads(), (await statuses())[2]]).toEqual([before, "pending"]);
  await shop.reconcileAfter(2 * HOUR);
  expect((await statuses())[2]).toBe("canceled");
});

test("a cancel at the bank never says 'not charged', and a charge after it raises an alarm", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  shop.sendWebhooks();
  const { abandon, pay, customer, orderId, intentId, outcomeFor } = await atBank(shop);
  const { reason, message } = (await abandon()).data;
  expect([reason, message]).toEqual([
    "canceled_at_bank",
    expect.stringMatching(/iDEAL.*come back/),
  ]);
  expect(message).not.toContain("not been charged");
  expect([
    (await pay()).error.message,
    (await outcomeFor(customer)).message,
    (await customer.query("orders.get", { orderId })).data.failureMessage,
  ]).toEqual(Array(3).fill(message));

  simulator.chargeLate(intentId);
  await simulator.webhooksSettled();
  expect((await shop.read("attention")).alarms).toMatchObject([{ kind: "stray_charge" }]);
});

test("a redirect that Stripe will not cancel stays unknown, and is canceled soon after it can be", async () => {
  const shop = await methodsForTest();
  const { abandon, intentId, customer, calls, orders } = await atBank(shop, "klarna");
  await shop.reconcileAfter(30 * HOUR);
  shop.simulator.refuseCancels(intentId, 1);
  expect((await abandon()).data.status).toBe("pending");
  expect(calls("cancel_intent")).toHaveLength(1);
  expect((await customer.query("cart.get")).data.payment.status).toBe("pending");
  await shop.reconcileAfter(MINUTE);
  expect(await orders()).toMatchObject([{ status: "canceled" }]);
});

test.each([
  ["method_off", "klarna", ["card"], 1],
  ["method_off", "klarna", ["card", "paypal"], 1],
  ["method_currency", "us_bank_account", ["card", "us_bank_account"], 1],
  ["method_currency", "us_bank_account", ["card", "ideal", "us_bank_account"], 1],
  ["method_amount", "sepa_debit", ["card", "ideal", "sepa_debit"], 600],
])(
  "%s: %s among %j is refused with no charge and no alarm",
  async (reason, card, methods, quantity) => {
    const shop = await methodsForTest({ methods });
    const { pay } = await atCheckout(shop.backend, { card, quantity });
    const { status, error } = await pay();
    expect([status, error.data.reason]).toEqual([402, reason]);
    expect(shop.simulator.intents().map((it) => it.status)).toEqual(["canceled"]);
    expect((await shop.read("attention")).count).toBe(0);
  },
);

test("a method is named by its intent if its token cannot be read, and no charge waits long for a name", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  simulator.addFault({ on: "retrieve_token", effect: "unavailable", times: Infinity });
  const debit = await shop.buy({ card: "sepa_debit" });
  expect(await debit.orders()).toMatchObject([{ isProcessing: true, method: "sepa_debit" }]);

  simulator.addFault({ on: "retrieve_payment_method", effect: "unavailable", times: Infinity });
  const { orders } = await shop.buy({ card: "link" });
  await shop.reconcileAfter(MINUTE);
  expect(await orders()).toMatchObject([{ status: "pending", method: null }]);
  for (let checks = 0; checks < 4; checks++) await shop.reconcileAfter(MINUTE);
  expect(await orders()).toMatchObject([{ status: "paid", method: "other" }]);
});
