import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { idsOf } from "../support/console";
import { addUpExports, exportsOf, readExport } from "../support/exports";
import { withWallet } from "../support/fixtures";
import { methodsForTest } from "../support/methods";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** A shop with one account's order of 19.00, whose debit has arrived. */
async function withArrivedDebit(card = "sepa_debit", currency = "eur") {
  const shop = await methodsForTest({ currency });
  const buyer = await withWallet(shop.backend, 0, { card });
  const { orderId, paymentId } = (await buyer.pay()).data;
  const intentId = shop.lastIntentId();
  shop.simulator.settleDebit(intentId, "succeeded");
  await shop.reconcileAfter(HOUR);
  return {
    ...{ ...shop, buyer, intentId },
    order: () => shop.read("order", { orderId }),
    refundAs: (destination, amount) =>
      shop.staff.mutate("refunds.create", {
        idempotencyKey: randomUUID(),
        paymentId,
        amount,
        destination,
      }),
  };
}

test("lists and exports name the method, and a processing debit is neither a sale nor to ship", async () => {
  const shop = await methodsForTest();
  const { backend, simulator, read } = shop;
  const card = await shop.buy();
  const ideal = await shop.buy({ card: "ideal" });
  const waiting = (await read("order", { orderId: ideal.orderId })).payment;
  expect(Date.parse(waiting.waitsUntil) - Date.parse(waiting.createdAt)).toBe(HOUR);
  simulator.answerBank(shop.lastIntentId(), "approve");
  await ideal.pay();
  await shop.refund(ideal.paymentId, 500);
  const address = {
    country: "US",
    region: "Oregon",
    name: "A",
    line1: "1 B",
    city: "C",
    postalCode: "97201",
  };
  const mug = await withWallet(backend, 0, { productId: "stoneware-mug", card: "sepa_debit" });
  const quote = await mug.customer.mutate("checkout.quote", { cartId: mug.input.cartId, address });
  const { orderId } = (await mug.pay({ address, expectedTotal: quote.data.total })).data;

  expect((await read("search")).orders).toMatchObject([
    { id: orderId, method: "sepa_debit", isProcessing: true },
    { id: ideal.orderId, method: "ideal", isProcessing: false },
    { id: card.orderId, method: "card", isProcessing: false },
  ]);
  const state = async () => ({
    debits: [idsOf((await read("debits")).orders), await read("debitCount")],
    toShip: idsOf((await read("toShip")).orders),
    sales: (await read("stats")).totals.sales,
    attention: (await read("attention")).count,
  });
  expect(await state()).toEqual({ debits: [[orderId], 1], toShip: [], sales: 3800, attention: 0 });
  expect((await read("debits", { cursor: orderId })).orders).toEqual([]);

  for (const [file, methods] of Object.entries({
    "payments.csv": ["card", "ideal", "sepa_debit"],
    "order-lines.csv": ["card", "ideal"],
    "movements.csv": ["card", "ideal", "ideal"],
    "refunds.csv": ["ideal"],
  })) {
    const lastCells = (await readExport(backend.services, file)).map((row) =>
      Object.entries(row).at(-1),
    );
    expect(lastCells, file).toEqual(methods.map((it) => ["method", it]));
  }
  const debitRow = (await readExport(backend.services, "payments.csv")).at(-1);
  expect(debitRow).toMatchObject({ status: "processing", sales: "0.00", card_amount: "0.00" });

  await backend.sql`update payments set created_at = now() - interval '19 days' where order_id = ${orderId}`;
  expect(idsOf((await read("attention")).payments)).toEqual([orderId]);
  simulator.settleDebit(shop.lastIntentId(), "succeeded");
  await shop.reconcileAfter(HOUR);
  expect(await state()).toMatchObject({
    debits: [[], 0],
    toShip: [orderId],
    sales: 3800 + quote.data.total,
  });
});

test("a corrected address gets a processing debit's confirmation, and its receipt only later", async () => {
  const shop = await methodsForTest();
  const { orderId } = await shop.buy({ card: "sepa_debit", email: "typo@example.com" });
  const email = "right@example.com";
  const input = { idempotencyKey: randomUUID(), orderId, email };
  const { data } = await shop.staff.mutate("admin.resendReceipt", input);
  expect(data).toMatchObject({ email, isQueued: true, isProcessing: true });
  const subjects = async (to) => (await shop.mails(to)).map((it) => it.subject);
  expect(await subjects(email)).toEqual([expect.stringContaining("waiting for your bank")]);

  shop.simulator.settleDebit(shop.lastIntentId(), "succeeded");
  await shop.reconcileAfter(HOUR);
  expect((await subjects(email)).at(-1)).toContain("Your receipt");
  expect((await subjects("typo@example.com")).join()).not.toContain("receipt");
});

test("a redirect that staff cancel is marked as one that the bank may have debited", async () => {
  const shop = await methodsForTest();
  const { orderId } = await shop.buy({ card: "ideal" });
  await shop.staff.mutate("admin.cancelOrder", { idempotencyKey: randomUUID(), orderId });
  const { payment } = await shop.read("order", { orderId });
  expect(payment).toMatchObject({ status: "failed", isCanceledAtBank: true, waitsUntil: null });
});

test("an order's refund windows close one by one, and store credit outlasts Stripe's", async () => {
  const { backend, simulator, order, refundAs } = await withArrivedDebit();
  const windows = async () => (await order()).refundWindows;
  const first = await windows();
  const daysUntil = (iso) => Math.round((Date.parse(iso) - Date.now()) / DAY);
  expect([first.daysLeft, daysUntil(first.returnableUntil)]).toEqual([180, 56]);
  expect(Math.round(daysUntil(first.unauthorizedUntil) / 30.4)).toBe(13);

  // Only the payment ages, since the staff's session would not last as long.
  const age = (days) => backend.sql`update payments set
    created_at = created_at - make_interval(days => ${days}), settled_at = settled_at - make_interval(days => ${days})`;
  await age(179);
  expect(await windows()).toEqual({
    daysLeft: 1,
    returnableUntil: null,
    unauthorizedUntil: expect.any(String),
  });
  expect((await refundAs("original", 100)).data.status).toBe("succeeded");
  await age(1);
  expect((await windows()).daysLeft).toBe(0);
  expect((await refundAs("original", 100)).error.data.reason).toBe("refund_too_late");
  expect((await refundAs("credit", 100)).data.status).toBe("succeeded");
  await age(220);
  expect([(await windows()).unauthorizedUntil, simulator.refunds().length]).toEqual([null, 1]);
});

test("ACH is refunded only in full, and a part of it as store credit", async () => {
  const { simulator, buyer, refundAs } = await withArrivedDebit("us_bank_account", "usd");
  expect((await refundAs("original", 500)).error.data.reason).toBe("full_refund_only");
  await refundAs("credit", 500);
  expect((await refundAs("original", 1400)).error.data.reason).toBe("full_refund_only");
  expect([await buyer.balance(), simulator.refunds()]).toEqual([500, []]);
});

test.each([
  ["a refund", ({ refundAs }) => refundAs("original", 1900), 1900, -1900],
  ["store credit", ({ refundAs }) => refundAs("credit", 500), 500, 0],
  [
    "a refund in the dashboard",
    (it) => it.simulator.refundInDashboard(it.intentId, 700),
    700,
    -700,
  ],
])(
  "a debit that is returned after %s tells staff that it was repaid twice",
  async (_, refund, refunded, netCard) => {
    const shop = await withArrivedDebit();
    const { backend, simulator, read } = shop;
    await refund(shop);
    // The webhook is ahead of the event list, so the shop hears of a dashboard's refund second.
    shop.sendWebhooks();
    simulator.returnDebit(shop.intentId);
    await simulator.webhooksSettled();
    await shop.reconcileAfter(HOUR);

    expect((await shop.order()).order).toMatchObject({ refunded, chargedBack: 1900 });
    const { alarms, disputes } = await read("attention");
    const message = expect.stringMatching(`repaid twice.* €${refunded / 100}.00 too much`);
    expect([alarms, disputes]).toMatchObject([[{ kind: "over_refunded", message }], []]);
    const mails =
      await backend.sql`select subject, body from mails where order_id is null and subject not like 'New order%' order by subject`;
    expect(mails).toEqual([
      { subject: "Debit of €19.00 returned", body: expect.stringContaining("cannot be appealed") },
      { subject: "Needs attention: over refunded", body: message },
    ]);
    expect(mails[0].body).not.toMatch(/answer/i);

    const amounts = (list) => list.reduce((sum, it) => sum + it.amount, 0);
    expect(
      amounts(simulator.charges()) - amounts(simulator.refunds()) - amounts(simulator.disputes()),
    ).toBe(netCard);
    const { orders, duplicates, ...figures } = (await read("stats")).totals;
    expect(figures).toMatchObject({ netCard, netSales: -refunded });
    expect(await addUpExports(backend.services)).toEqual(exportsOf(figures));
    expect(await backend.audit()).toEqual([]);
  },
);

test("a return with no refund raises no alarm, and a refunded top-up's says why its credit is gone", async () => {
  const shop = await withArrivedDebit();
  const { simulator, buyer, read } = shop;
  shop.sendWebhooks();
  simulator.returnDebit(shop.intentId);
  const topUp = await buyer.customer.mutate("wallet.topUp", buyer.topUpInput(2000, "sepa_debit"));
  simulator.settleDebit(shop.lastIntentId(), "succeeded");
  await simulator.webhooksSettled();
  expect((await read("attention")).alarms).toEqual([]);

  await shop.refund(topUp.data.paymentId, 2000);
  simulator.returnDebit(shop.lastIntentId());
  await simulator.webhooksSettled();
  expect((await read("attention")).alarms).toMatchObject([
    { message: expect.stringContaining("repaid twice") },
  ]);
  expect([await buyer.balance(), await shop.backend.audit()]).toEqual([0, []]);
});
