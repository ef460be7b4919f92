import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { atCheckout, inParallel, withWallet } from "../support/fixtures";
import { methodsForTest } from "../support/methods";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const PRINT = { productId: "numbered-print", card: "sepa_debit" };

const orderOf = async ({ customer, orderId }) =>
  (await customer.query("orders.get", { orderId })).data;

test("a debit is accepted once, frees the cart, holds its stock, and delivers only when it arrives", async () => {
  const shop = await methodsForTest();
  const { simulator, backend } = shop;
  const checkout = await atCheckout(backend, PRINT);
  const { customer, pay, stock, abandon } = checkout;
  const replies = await inParallel(10, () => pay());
  const [{ data, text }] = replies;
  expect(data).toMatchObject({ status: "processing", method: "sepa_debit" });
  expect(new Set(replies.map((it) => it.text)).size).toBe(1);
  const secondTab = { idempotencyKey: randomUUID(), confirmationToken: simulator.createToken() };
  expect([(await pay(secondTab)).data, (await abandon()).data]).toEqual([data, data]);

  const bought = { customer, orderId: data.orderId };
  const cart = await customer.mutate("cart.setItem", { productId: "field-guide", quantity: 1 });
  expect(cart.data.lines).toHaveLength(1);
  await shop.reconcileAfter(2 * DAY);
  expect(await stock()).toBe(2);
  expect(await orderOf(bought)).toMatchObject({
    status: "pending",
    isProcessing: true,
    downloads: [],
  });
  expect((await shop.read("attention")).count).toBe(0);
  expect(await backend.audit()).toEqual([]);

  shop.sendWebhooks();
  simulator.settleDebit(shop.lastIntentId(), "succeeded");
  await simulator.webhooksSettled();
  expect(await orderOf(bought)).toMatchObject({
    status: "paid",
    isProcessing: false,
    downloads: [{}],
  });
  expect((await pay()).text).toBe(text);
  expect((await shop.mails()).map((it) => it.body)).toEqual([
    expect.stringContaining("up to 6 business days"),
    expect.stringContaining("Paid by SEPA Direct Debit"),
  ]);
  expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);

  simulator.returnDebit(shop.lastIntentId());
  await simulator.webhooksSettled();
  const returned = await orderOf(bought);
  expect([returned.chargedBack, returned.downloads]).toEqual([returned.total, []]);
  expect(await backend.audit()).toEqual([]);
});

test("a debit that fails with no webhook returns stock and credit, and its mail leads to paying again", async () => {
  const shop = await methodsForTest({ currency: "usd" });
  const { simulator, backend } = shop;
  const purchase = { ...PRINT, card: "us_bank_account" };
  const { customer, pay, stock, balance } = await withWallet(backend, 500, purchase);
  const { orderId } = (await pay({ credit: 500 })).data;
  expect([await stock(), await balance(), await backend.audit()]).toEqual([2, 0, []]);
  await customer.mutate("cart.setItem", { productId: "field-guide", quantity: 1 });

  simulator.settleDebit(shop.lastIntentId(), "failed");
  await shop.reconcileAfter(11 * MINUTE);
  expect(simulator.intents().at(-1).status).toBe("canceled");
  expect([await stock(), await balance()]).toEqual([3, 500]);
  const listed = (await customer.query("orders.list", { withoutFailed: true })).data.orders;
  expect(listed[0]).toMatchObject({ id: orderId, status: "canceled" });
  const { body } = (await shop.mails()).at(-1);
  expect(body).toMatch(/did not pay the direct debit.*\$5\.00 of store credit.*Order again/s);

  const stranger = backend.customer();
  expect((await stranger.mutate("cart.reorder", { orderId })).status).toBe(404);
  const link = { orderId, token: body.match(/token=([\w-]+)/)[1] };
  await stranger.mutate("cart.reorder", link);
  const { lines } = (await stranger.mutate("cart.reorder", link)).data;
  expect(lines).toMatchObject([{ productId: PRINT.productId, quantity: 1 }]);
  expect(await backend.audit()).toEqual([]);
});

test("a debit is read once a day, which finds its end even if every event is lost", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  simulator.addFault({ on: "list_events", effect: "unavailable", times: Infinity });
  const bought = await shop.buy(PRINT);
  const { customer, input, calls } = bought;
  await customer.mutate("payments.resume", { idempotencyKey: input.idempotencyKey });
  for (const ms of [MINUTE, DAY / 2, DAY, MINUTE]) await shop.reconcileAfter(ms);
  expect(calls("retrieve_intent")).toHaveLength(1);

  simulator.settleDebit(shop.lastIntentId(), "succeeded");
  expect(await shop.backend.audit()).toEqual([]);
  await shop.reconcileAfter(DAY);
  expect((await orderOf(bought)).status).toBe("paid");
});

test("a debit whose reply was lost is accepted, although its customer asked to cancel", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  simulator.addFault({ on: "confirm_intent", effect: "drop_reply", times: Infinity });
  const mend = simulator.addFault({
    on: "retrieve_intent",
    effect: "unavailable",
    times: Infinity,
  });
  const bought = await shop.buy(PRINT);
  expect((await bought.abandon()).data.status).toBe("pending");
  mend();
  expect((await bought.abandon()).data.status).toBe("processing");

  simulator.settleDebit(shop.lastIntentId(), "failed");
  await shop.reconcileAfter(DAY + MINUTE);
  expect((await orderOf(bought)).failureMessage).toContain("did not pay the direct debit");
});

test("a top-up by debit gives credit when it arrives", async () => {
  const shop = await methodsForTest();
  const { customer, topUpInput, balance } = await withWallet(shop.backend, 0);
  const { data } = await customer.mutate("wallet.topUp", topUpInput(2000, "sepa_debit"));
  expect([data.status, await balance()]).toEqual(["processing", 0]);
  shop.simulator.settleDebit(shop.lastIntentId(), "succeeded");
  await shop.reconcileAfter(11 * MINUTE);
  expect(await balance()).toBe(2000);
});

test("staff can cancel a debit only while Stripe can, and can neither refund nor ship it", async () => {
  const shop = await methodsForTest();
  const { orderId, paymentId, stock } = await shop.buy(PRINT);
  const keyed = (name) => shop.staff.mutate(name, { idempotencyKey: randomUUID(), orderId });
  expect((await keyed("admin.cancelOrder")).error.data.reason).toBe("debit_under_way");
  expect((await shop.refund(paymentId, 100)).error.data.reason).toBe("not_paid");
  expect((await shop.staff.mutate("admin.markShipped", { orderId })).status).toBe(412);

  shop.simulator.setDebitsCancelable(true);
  shop.simulator.addFault({ on: "cancel_intent", effect: "drop_reply", times: 2 });
  expect((await keyed("admin.cancelOrder")).data.status).toBe("canceled");
  expect(await stock()).toBe(3);
  expect((await shop.mails()).at(-1).body).toContain("The shop canceled this order");
});
