import { randomBytes, randomInt, randomUUID } from "node:crypto";
import Stripe from "stripe";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WEBHOOK_PATH } from "../support/backend";
import { consoleForTest } from "../support/console";
import { hasPostgres } from "../support/database";
import {
  atCheckout,
  cards,
  chargeBehindTheShop,
  inParallel,
  withWallet,
} from "../support/fixtures";
import { address, MUG, orderGoods } from "../support/goods";
import { startPostgres } from "../support/postgres";

const MINUTE = 60_000;

function withHelpers(shop) {
  const { backend, simulator, staff } = shop;
  return {
    ...shop,
    mails: (recipient) =>
      backend.sql`select subject, body from mails where recipient = ${recipient} order by created_at`,
    setStock: (productId, stock) =>
      backend.sql`update products set stock = ${stock}, units_stocked = ${stock} where id = ${productId}`,
    cancel: (orderId) =>
      staff.mutate("admin.cancelOrder", { idempotencyKey: randomUUID(), orderId }),
    accept: (orderId) => staff.mutate("admin.acceptCharge", { orderId }),
    /** Sends the newest event of a type, signed at `nowMs`. */
    async deliver(type, nowMs = Date.now()) {
      const payload = JSON.stringify(simulator.events().findLast((it) => it.type === type));
      const signature = Stripe.webhooks.generateTestHeaderString({
        ...{ payload, secret: simulator.webhookSecret, timestamp: Math.floor(nowMs / 1000) },
      });
      const init = { method: "POST", headers: { "stripe-signature": signature }, body: payload };
      return (await fetch(backend.url + WEBHOOK_PATH, init)).status;
    },
  };
}

/** A shop on a PostgreSQL of its own. `losing(work)` does the work, and then fails over to before it. */
async function setUp() {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const shop = withHelpers(await consoleForTest({ postgresUrl: postgres.url }));
  async function losing(work) {
    const copy = await postgres.copy();
    const result = await work();
    await shop.backend.services.timeline.flushed();
    await copy.failOver();
    // Each pooled connection fails once.
    const probes = () => inParallel(10, () => shop.backend.sql`select pg_sleep(0.01)`);
    await vi.waitFor(probes, { timeout: 10_000 });
    return result;
  }
  return { ...shop, losing };
}

const secondTab = ({ simulator }) => ({
  idempotencyKey: randomUUID(),
  confirmationToken: simulator.createToken(),
});

/** A checkout of goods that are shipped. */
async function shippedCheckout(shop, productId, more = {}) {
  const checkout = await atCheckout(shop.backend, { productId });
  const choices = { cartId: checkout.input.cartId, address, ...more };
  const { total, digest } = (await checkout.customer.mutate("checkout.quote", choices)).data;
  Object.assign(checkout.input, choices, { expectedTotal: total, expectedDigest: digest });
  return checkout;
}

describe.skipIf(!hasPostgres)("after a failover that lost", () => {
  test("redirects, a debit and a payment with an old head start, no cart is charged twice", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    await backend.sql`update shop_settings set payment_methods = '["card", "klarna", "us_bank_account"]'`;
    const [early, atBank, approved, debit] = await Promise.all(
      ["card", "klarna", "klarna", "us_bank_account"].map((card) => atCheckout(backend, { card })),
    );
    const { confirmationToken: _, ...order } = early.input;
    await early.customer.mutate("checkout.headStart", order);
    // The sweep's usual end, the newest payment that is remembered, is a page after that intent.
    await inParallel(100, () => chargeBehindTheShop(simulator, {}));
    await backend.passTime(5 * MINUTE);
    await shop.buy();
    await shop.losing(async () => {
      for (const { pay } of [early, atBank, debit, approved]) await pay();
      simulator.answerBank(simulator.intents().at(-1).id, "approve");
    });
    const [bankIntent, debitIntent] = simulator.intents().slice(-3);
    const charges = simulator.charges().length;

    const token = new URL(simulator.returnUrlOf(bankIntent.id)).pathname.split("/").at(-1);
    const returned = await backend.customer().query("payments.afterReturn", { token });
    expect(returned.data).toMatchObject({ status: "failed", reason: "canceled_at_bank" });
    expect((await atBank.abandon()).data.reason).toBe("canceled_at_bank");
    expect((await atBank.pay()).error.data.reason).toBe("canceled_at_bank");
    expect((await early.pay(secondTab(shop))).data.status).toBe("succeeded");
    expect((await approved.pay(secondTab(shop))).data).toMatchObject({ method: "klarna" });
    expect((await debit.pay(secondTab(shop))).data.status).toBe("pending");
    expect(simulator.charges()).toHaveLength(charges);

    simulator.settleDebit(debitIntent.id, "succeeded");
    expect((await debit.pay()).data).toMatchObject({
      status: "succeeded",
      method: "us_bank_account",
    });
    expect(await backend.audit()).toEqual([]);
  });

  test("a saved card, a cancel at the bank and a debit with a head start, each is told the truth", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    await backend.sql`update shop_settings set payment_methods = '["card", "klarna", "us_bank_account"]'`;
    const holder = await withWallet(backend, 0);
    const atBank = await atCheckout(backend, { card: "klarna" });
    const debit = await atCheckout(backend, { card: "us_bank_account" });
    const { confirmationToken: _, ...order } = { ...debit.input, email: "debit@example.com" };
    await debit.customer.mutate("checkout.headStart", order);
    const listSaved = async () => (await holder.customer.query("savedMethods.list")).data.methods;
    const bySavedCard = await shop.losing(async () => {
      await debit.pay(order);
      await atBank.pay();
      await atBank.abandon();
      const confirmationToken = simulator.createToken("card", { setupFutureUsage: "off_session" });
      const saving = { ...holder.topUpInput(500), confirmationToken, savesMethod: true };
      await holder.customer.mutate("wallet.topUp", saving);
      const means = { confirmationToken: undefined, savedMethodId: (await listSaved())[0].id };
      await holder.pay(means);
      return means;
    });

    simulator.setDebitsCancelable(true);
    await backend.passTime(16 * MINUTE);
    for (const task of await backend.services.payments.takeUnusedHeadStarts(10)) await task();
    const [{ id, status }] = simulator.intents();
    expect(status).toBe("processing");
    simulator.settleDebit(id, "failed");
    await shop.deliver("payment_intent.payment_failed");
    expect(await shop.mails(order.email)).toMatchObject([
      { body: expect.stringContaining("Order again") },
    ]);

    expect((await holder.pay(bySavedCard)).data.status).toBe("succeeded");
    expect([await listSaved(), simulator.charges()]).toMatchObject([[{}], [{}, {}]]);
    const { idempotencyKey, confirmationToken } = atBank.input;
    const asked = await atBank.customer.mutate("payments.abandon", {
      idempotencyKey,
      confirmationToken,
    });
    expect(asked.data.reason).toBe("canceled_at_bank");
  });

  test("a payment, both its tabs get the one receipt, however many ask at once", async () => {
    const shop = await setUp();
    const { pay, customer } = await shippedCheckout(shop, MUG, { discountCode: "WELCOME10" });
    const tab = secondTab(shop);
    const before = await shop.losing(async () => {
      const { orderId } = (await pay()).data;
      await pay(tab);
      return (await customer.query("orders.get", { orderId })).data;
    });

    const other = await shop.backend.addInstance();
    const urls = [shop.backend.url, other.url];
    expect((await pay(tab)).data).toMatchObject({ status: "succeeded", orderId: before.id });
    const replies = await inParallel(8, (n) => pay(n < 4 ? tab : {}, { url: urls[n % 2] }));
    expect(replies.map((it) => it.data.orderId)).toEqual(Array(8).fill(before.id));
    const after = (await customer.query("orders.get", { orderId: before.id })).data;
    expect(after).toEqual({ ...before, createdAt: after.createdAt });
    expect([shop.simulator.intents().length, shop.simulator.charges().length]).toEqual([1, 1]);
    expect((await shop.read("attention")).count).toBe(0);
    expect(await shop.backend.audit()).toEqual([]);
  });

  test("a payment, the cart's last edit, or the cart itself, a retry or an abandon gets the receipt", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [edited, abandoned, joined, renewed] = await inParallel(4, () => atCheckout(backend));
    await renewed.pay();
    const tab = secondTab(shop);
    await shop.losing(async () => {
      for (const { customer, input } of [edited, renewed]) {
        Object.assign(input, await customer.prepareCheckout(simulator, { quantity: 3 }));
      }
      for (const { pay } of [edited, abandoned, joined, renewed]) await pay();
      await joined.pay(tab);
    });

    const { cartId } = joined.input;
    const replies = await Promise.all([
      edited.pay(),
      abandoned.abandon(),
      joined.customer.mutate("payments.abandon", { ...tab, cartId }),
      renewed.pay(),
    ]);
    expect(replies.map((it) => it.data?.status)).toEqual(Array(4).fill("succeeded"));
    expect((await joined.pay(tab)).data.status).toBe("succeeded");
    expect((await edited.orders())[0].lines).toMatchObject([{ quantity: 3 }]);
    expect(simulator.charges()).toHaveLength(5);
    expect(await backend.audit()).toEqual([]);
  });

  test("a sale of the last unit, which then sold again, its buyer is told nothing until staff decide", async () => {
    const shop = await setUp();
    const { backend, simulator, read } = shop;
    await shop.setStock(MUG, 2);
    const [first, second] = await inParallel(2, () => shippedCheckout(shop, MUG));
    second.input.email = "second@example.com";
    await shop.losing(async () => [await first.pay(), await second.pay()]);
    await orderGoods(backend, { [MUG]: 2 });

    const [accepted, refunded] = [(await first.pay()).data, (await second.abandon()).data];
    expect([accepted.status, refunded.status]).toEqual(["pending", "pending"]);
    const edit = await first.customer.mutate("cart.setItem", { productId: MUG, quantity: 1 });
    expect(edit.error.data.reason).toBe("cart_frozen");
    await backend.passTime(60 * MINUTE);
    await backend.reconcile();
    const { charges, count } = await read("attention");
    expect(count).toBe(2);
    expect(charges).toMatchObject([
      { id: accepted.orderId, email: "customer@example.com", goods: "1 × Stoneware Mug", address },
      { id: refunded.orderId, email: "second@example.com" },
    ]);
    expect(simulator.refunds()).toEqual([]);

    expect((await shop.accept(accepted.orderId)).status).toBe(200);
    expect((await shop.cancel(refunded.orderId)).data.status).toBe("canceled");
    expect((await shop.accept(refunded.orderId)).status).toBe(412);
    expect((await first.pay()).data.status).toBe("succeeded");
    const { error } = await second.pay();
    expect(error.data.reason).toBe("refunded");
    expect(error.message).not.toMatch(/not been charged/);
    expect(await shop.mails("second@example.com")).toMatchObject([
      { body: expect.stringContaining("returned the payment to you in full") },
    ]);
    expect(simulator.refunds()).toMatchObject([{ amount: second.input.expectedTotal }]);
    expect(simulator.charges()).toHaveLength(3);
    expect((await read("attention")).count).toBe(0);
    expect(await backend.audit()).toEqual([]);
  });

  test("a guest and a product, the charge is listed for staff, and is neither delivered nor refunded", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const { orderId, email } = await shop.losing(async () => {
      await backend.sql`insert into products (id, name, price) values ('new', 'New', 900)`;
      return orderGoods(backend, { new: 2 });
    });
    await backend.reconcile();
    expect((await shop.read("attention")).charges).toMatchObject([{ email, goods: "2 × new" }]);
    expect((await backend.audit()).map((it) => it.kind)).toEqual(["charge_without_paid_order"]);
    expect([await shop.mails(email), simulator.refunds()]).toEqual([[], []]);
    const [{ email: staffEmail }] = await backend.sql`select email from users where is_staff`;
    expect(await shop.mails(staffEmail)).toMatchObject([{ body: expect.stringContaining(email) }]);

    simulator.refundInDashboard(simulator.intents()[0].id, 500);
    await shop.accept(orderId);
    expect((await shop.read("order", { orderId })).order).toMatchObject({
      status: "paid",
      refunded: 500,
    });
    expect(await backend.audit()).toEqual([]);
  });

  test("top-ups, one that was refunded in Stripe gives no credit, and one that was spent is spent again", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [refunded, spent] = await inParallel(2, () => withWallet(backend, 0));
    const inputs = [refunded.topUpInput(50_000), spent.topUpInput(1000)];
    const topUp = (it, index) => it.customer.mutate("wallet.topUp", inputs[index]);
    await shop.losing(async () => {
      await topUp(refunded, 0);
      await topUp(spent, 1);
      await spent.pay({ credit: 1000 });
    });
    simulator.refundInDashboard(simulator.intents()[0].id);

    expect((await topUp(refunded, 0)).error.data.reason).toBe("refunded");
    expect(await refunded.balance()).toBe(0);
    expect((await spent.pay({ credit: 1000 })).data.status).toBe("pending");
    expect((await topUp(spent, 1)).data.status).toBe("succeeded");
    expect((await spent.pay({ credit: 1000 })).data.status).toBe("succeeded");
    expect(await spent.balance()).toBe(0);
    expect(simulator.charges()).toHaveLength(3);
    expect(await backend.audit()).toEqual([]);
  });

  test("all that an account ever did, its retry still finds its top-up", async () => {
    const shop = await setUp();
    const confirmationToken = shop.simulator.createToken();
    const input = { idempotencyKey: randomUUID(), amount: 1000, confirmationToken };
    const topUp = async () => (await shop.staff.mutate("wallet.topUp", input)).data;
    const first = await shop.losing(topUp);
    await shop.backend.reconcile();
    expect(await topUp()).toEqual(first);
    expect((await shop.staff.query("wallet.get")).data.balance).toBe(1000);
  });

  test("rows in 3-D Secure, a challenge that was passed is a sale, and one that was not can never be", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [passed, open] = await inParallel(2, () =>
      atCheckout(backend, { card: cards.challenge }),
    );
    await shop.losing(async () => [await passed.pay(), await open.pay()]);
    simulator.completeChallenge(simulator.intents()[0].id, "pass");

    expect((await open.pay(secondTab(shop))).data.status).toBe("succeeded");
    expect((await passed.pay()).data.status).toBe("succeeded");
    expect(simulator.intents().map((it) => it.status)).toEqual([
      "succeeded",
      "canceled",
      "succeeded",
    ]);
    expect(await backend.audit()).toEqual([]);
  });

  test("the end of pending payments, neither is charged again, nor called not charged", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [replaced, finished] = await inParallel(2, () => atCheckout(backend));
    simulator.addFault({ on: "create_intent", effect: "unavailable", times: Infinity });
    await Promise.all([replaced.pay(), finished.pay()]);
    simulator.clearFaults();
    const tab = secondTab(shop);
    await shop.losing(async () => {
      await replaced.abandon();
      await replaced.pay(tab);
      await finished.payUntilFinal();
    });

    await backend.passTime(MINUTE);
    await backend.reconcile();
    expect((await finished.abandon()).data.status).toBe("succeeded");
    expect((await replaced.pay(tab)).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(2);
    expect(await backend.audit()).toEqual([]);
  });

  test("a cancel, the card is not charged later, and a payment that is sent again goes on", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [canceled, resumed, joined, retried] = await inParallel(4, () => atCheckout(backend));
    simulator.addFault({ on: "create_intent", effect: "drop_reply", times: Infinity });
    await Promise.all([canceled.pay(), resumed.pay(), joined.pay(), retried.pay()]);
    simulator.clearFaults();
    await shop.losing(async () => {
      for (const { abandon } of [canceled, resumed, joined])
        expect((await abandon()).data.status).toBe("failed");
    });

    await backend.reconcile();
    expect((await retried.payUntilFinal()).data.status).toBe("succeeded");
    const { idempotencyKey } = resumed.input;
    const { data } = await resumed.customer.mutate("payments.resume", { idempotencyKey });
    expect(data).toMatchObject({ status: "failed", reason: "interrupted" });
    expect((await joined.pay(secondTab(shop))).error.data.reason).toBe("interrupted");
    await backend.passTime(MINUTE);
    await backend.reconcile();
    expect(await canceled.orders()).toMatchObject([{ status: "canceled" }]);
    expect(simulator.charges()).toHaveLength(1);
  });

  test("hours of payments, a sweep that is interrupted still finds them all", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const [paid, open, later] = await inParallel(3, (n) =>
      atCheckout(backend, n === 1 ? { card: cards.challenge } : {}),
    );
    await backend.sql`update installation set created_at = now() - interval '3 hours'`;
    await shop.losing(async () => {
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 120 * MINUTE });
      onTestFinished(() => void vi.useRealTimers());
      for (const { pay } of [paid, open, later]) await pay();
      vi.useRealTimers();
    });

    simulator.addFault({ on: "cancel_intent", effect: "unavailable" });
    expect((await later.pay(secondTab(shop))).status).toBe(503);
    expect((await later.pay(secondTab(shop))).data.status).toBe("succeeded");
    expect(simulator.intents().map((it) => it.status)).toEqual([
      "succeeded",
      "canceled",
      "succeeded",
    ]);
  });

  test("nothing, unused head starts are canceled in one sweep, though some cancels fail", async () => {
    const { backend, simulator, losing } = await setUp();
    await inParallel(6, async () => {
      const { customer, input } = await atCheckout(backend);
      await customer.mutate("checkout.headStart", { ...input, confirmationToken: undefined });
    });
    const { pay } = await atCheckout(backend);
    await losing(() => {});
    simulator.addFault({ on: "cancel_intent", effect: "stored_500", times: 2 });

    expect((await pay()).data.status).toBe("succeeded");
    const statuses = simulator.intents().map((it) => it.status);
    expect(statuses).toEqual([...Array(6).fill("canceled"), "succeeded"]);
    expect(simulator.requests().filter((it) => it.endpoint === "list_intents")).toHaveLength(1);
  });

  test("nothing, the sweep outlasts a 429 and reads no old pages, whatever Stripe's clock says", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    await inParallel(110, () => chargeBehindTheShop(simulator, {}));
    simulator.advanceClock(120 * MINUTE);
    await shop.buy();
    const waiting = await atCheckout(backend);
    simulator.addFault({ on: "create_intent", effect: "unavailable", times: Infinity });
    await waiting.pay();
    simulator.clearFaults();
    await shop.losing(() => {});

    simulator.addFault({ on: "list_intents", effect: "rate_limit" });
    expect((await waiting.pay()).data.status).toBe("succeeded");
    expect(waiting.calls("list_intents").map((it) => it.status)).toEqual([429, 200]);
  });

  test("top-ups, a refund that races the customer's retry or staff's accept takes its credit back", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    const wallets = await inParallel(2, () => withWallet(backend, 0));
    const inputs = wallets.map((it) => it.topUpInput(5000));
    const topUp = (index) => wallets[index].customer.mutate("wallet.topUp", inputs[index]);
    const { orderId } = await shop.losing(async () => (await topUp(0)) && (await topUp(1)).data);
    await backend.services.sweep();

    const racers = [() => topUp(0), () => shop.accept(orderId)];
    for (const [index, race] of racers.entries()) {
      const listed = simulator.hold({ on: "list_refunds", at: "after" });
      const racing = race();
      await listed.reached;
      simulator.refundInDashboard(simulator.intents()[index].id, 2000);
      expect(await shop.deliver("refund.created")).toBe(200);
      listed.release();
      await racing;
    }
    expect([await wallets[0].balance(), await wallets[1].balance()]).toEqual([0, 3000]);
  });

  test("a payment, a server that was still at work on it does not deny it", async () => {
    const shop = await setUp();
    const { backend, simulator } = shop;
    await shop.setStock(MUG, 1);
    const { pay, customer, input } = await shippedCheckout(shop, MUG);
    input.confirmationToken = simulator.createToken(cards.challenge);
    const read = simulator.hold({ on: "retrieve_intent", at: "after" });
    const { resuming } = await shop.losing(async () => {
      await pay();
      simulator.completeChallenge(simulator.intents()[0].id, "pass");
      const resuming = customer.mutate("payments.resume", { idempotencyKey: input.idempotencyKey });
      await read.reached;
      return { resuming };
    });
    await orderGoods(backend, { [MUG]: 1 });
    read.release();
    expect((await resuming).data?.status).toBe("pending");
  });

  test("nothing, a key that was abandoned stays failed, though its cart was paid for since", async () => {
    const shop = await setUp();
    const { customer, pay, input } = await atCheckout(shop.backend);
    const { idempotencyKey, cartId } = input;
    const abandon = () => customer.mutate("payments.abandon", { idempotencyKey, cartId });
    const { data } = await abandon();
    await pay(secondTab(shop));
    await shop.losing(() => {});
    expect((await abandon()).data).toEqual({ ...data, status: "failed" });
  });

  test("a payment, nothing is charged or denied while Stripe cannot say", async () => {
    const shop = await setUp();
    const { simulator } = shop;
    const { pay, abandon } = await atCheckout(shop.backend);
    await shop.losing(pay);
    simulator.addFault({ on: "list_intents", effect: "unavailable", times: Infinity });
    const tab = secondTab(shop);
    expect([(await pay(tab)).status, (await abandon()).status]).toEqual([503, 503]);
    simulator.clearFaults();
    expect((await abandon()).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test("refunds, each key gets its one refund, with its units, and a stale total is refused", async () => {
    const shop = await setUp();
    const { backend, simulator, staff } = shop;
    const orders = await inParallel(3, () => orderGoods(backend, { [MUG]: 3 }));
    const [retried, announced, abandoned] = orders.map(({ paymentId }) => ({
      ...{ idempotencyKey: randomUUID(), paymentId, amount: 900, expectedRefunded: 0 },
      lines: [{ productId: MUG, quantity: 1 }],
    }));
    const refund = async (input) => staff.mutate("refunds.create", input);
    const ids = await shop.losing(async () => {
      const made = [await refund(retried), await refund(abandoned), await refund(announced)];
      return made.map((it) => it.data.refundId);
    });
    // Stripe forgets its own keys after a day.
    simulator.advanceClock(25 * 60 * MINUTE);

    expect(await shop.deliver("refund.created")).toBe(200);
    const { idempotencyKey } = abandoned;
    const replies = [
      await refund(retried),
      await staff.mutate("refunds.abandon", { idempotencyKey }),
      await refund(announced),
    ];
    expect(replies.map((it) => it.data)).toEqual(
      ids.map((refundId) => ({ refundId, status: "succeeded" })),
    );
    expect((await refund(abandoned)).data.refundId).toBe(ids[1]);
    const stale = await refund({ ...retried, idempotencyKey: randomUUID() });
    expect(stale.error.data.reason).toBe("refunded_changed");
    expect(simulator.refunds().map((it) => it.amount)).toEqual([900, 900, 900]);
    for (const { read } of orders)
      expect(await read()).toMatchObject({ refunded: 900, unitsToShip: 2 });
    expect(await backend.audit()).toEqual([]);
  });

  test("a refund, the first request of all is its retry", async () => {
    const shop = await setUp();
    const { paymentId } = await shop.buy();
    const input = { idempotencyKey: randomUUID(), paymentId, amount: 900 };
    const refund = async () => (await shop.staff.mutate("refunds.create", input)).data;
    expect(await shop.losing(refund)).toEqual(await refund());
    expect(shop.simulator.refunds().map((it) => it.amount)).toEqual([900]);
  });
});

describe("when rows are lost with no sign of it", () => {
  async function setUpQuietLoss() {
    const shop = withHelpers(await consoleForTest());
    const { sql } = shop.backend;
    async function forget() {
      await sql`truncate idempotency_keys, payment_keys, payments, orders, wallet_entries cascade`;
      // As if the sweep had run, and had missed it.
      await sql`update installation set swept_database = regexp_replace(swept_database, '\\d+$', pg_relation_filenode('payments')::text)`;
    }
    return { ...shop, forget };
  }

  test("the same key finds its intent, and gives no credit for one that was refunded", async () => {
    const { backend, simulator, forget } = await setUpQuietLoss();
    const { customer, topUpInput, balance } = await withWallet(backend, 0);
    const input = topUpInput(50_000);
    await customer.mutate("wallet.topUp", input);
    await forget();
    simulator.refundInDashboard(simulator.intents()[0].id);
    expect((await customer.mutate("wallet.topUp", input)).error.data.reason).toBe("refunded");
    expect([await balance(), simulator.intents().length]).toEqual([0, 1]);
    expect(simulator.requests().filter((it) => it.endpoint === "list_intents")).toEqual([]);
  });

  test("the token shows an abandon that there was a charge, unless Stripe will not say", async () => {
    const { backend, simulator, forget } = await setUpQuietLoss();
    const { customer, pay, input } = await atCheckout(backend);
    await pay();
    await forget();
    const { idempotencyKey, confirmationToken } = input;
    const abandon = () =>
      customer.mutate("payments.abandon", { idempotencyKey, confirmationToken });
    simulator.addFault({ on: "retrieve_token", effect: "unauthorized" });
    expect((await abandon()).status).toBe(503);
    expect((await abandon()).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test("a retry for other goods at the same price is held for staff", async () => {
    const { backend, simulator, forget, read } = await setUpQuietLoss();
    const { pay } = await atCheckout(backend);
    await pay();
    await forget();
    await backend.sql`insert into products (id, name, price) select 'other', 'Other', price from products where id = 'field-guide'`;
    await backend.sql`update cart_items set product_id = 'other'`;
    expect((await pay()).data.status).toBe("pending");
    expect((await read("attention")).charges).toMatchObject([{ reviewReason: "mismatch" }]);
    expect(simulator.charges()).toHaveLength(1);
  });
});

describe("a charge of the wrong amount", () => {
  async function setUpMismatch() {
    const shop = withHelpers(await consoleForTest());
    const { backend, simulator } = shop;
    const checkout = await atCheckout(backend, { card: cards.challenge });
    const { orderId } = (await checkout.pay()).data;
    await backend.sql`update payments set amount = amount + 100`;
    await backend.sql`update orders set total = total + 100, shipping = 100`;
    const intentId = simulator.intents()[0].id;
    simulator.completeChallenge(intentId, "pass");
    expect((await checkout.pay()).data.status).toBe("pending");
    return { ...shop, ...checkout, orderId, intentId };
  }

  test("cannot be accepted, and staff end it with a refund, which frees the cart", async () => {
    const shop = await setUpMismatch();
    const { simulator, orderId } = shop;
    expect((await shop.accept(orderId)).error.data.reason).toBe("wrong_amount");
    simulator.addFault({ on: "create_refund", effect: "drop_reply" });
    expect((await shop.cancel(orderId)).data.status).toBe("canceled");
    expect(simulator.refunds()).toMatchObject([{ amount: 1900 }]);
    expect((await shop.pay()).error.data.reason).toBe("refunded");
    expect((await shop.pay(secondTab(shop))).data.status).toBe("succeeded");
    expect(await shop.backend.audit()).toEqual([]);

    simulator.settleRefund(simulator.refunds()[0].id, "failed");
    await shop.deliver("refund.failed");
    expect((await shop.read("attention")).alarms).toMatchObject([{ kind: "refund_failed" }]);
  });

  test("stays with staff during a dispute, and ends by itself when that is lost", async () => {
    const shop = await setUpMismatch();
    const dispute = shop.simulator.openDispute(shop.intentId);
    expect((await shop.cancel(shop.orderId)).error.data.reason).toBe("refund_refused");
    shop.simulator.closeDispute(dispute.id, "lost");
    expect(await shop.deliver("charge.dispute.closed")).toBe(200);
    expect((await shop.read("attention")).count).toBe(0);
    expect(await shop.backend.audit()).toEqual([]);
  });
});

test.each([31, -31, 24 * 60])(
  "a server whose clock is %i minutes off works as any other",
  async (minutes) => {
    const shop = withHelpers(await consoleForTest());
    const { backend, simulator } = shop;
    await backend.sql`update discount_codes set expires_at = now() + interval '10 minutes'`;
    const trueNow = Date.now();
    vi.useFakeTimers({
      toFake: ["Date"],
      now: trueNow + minutes * MINUTE,
      shouldAdvanceTime: true,
    });
    onTestFinished(() => void vi.useRealTimers());

    const order = await orderGoods(
      backend,
      { [MUG]: 1 },
      { card: cards.challenge, discountCode: "WELCOME10" },
    );
    simulator.completeChallenge(order.intentId, "pass");
    expect(await shop.deliver("payment_intent.succeeded", trueNow)).toBe(200);
    expect(await order.read()).toMatchObject({ status: "paid", discountCode: "WELCOME10" });
    expect((await shop.refund(order.paymentId, 900)).data.status).toBe("succeeded");
  },
);

test("the largest order fits in Stripe's metadata, with its buyer, goods and address", async () => {
  const { backend, simulator } = await consoleForTest();
  const ids = Array.from({ length: 100 }, () => randomBytes(75).toString("base64url"));
  const customer = backend.customer();
  const { cartId } = await customer.prepareCheckout(simulator, { productId: MUG });
  for (const id of ids.slice(1)) {
    await backend.sql`insert into products (id, name, price) values (${id}, ${id}, ${randomInt(900)})`;
    await backend.sql`insert into cart_items (cart_id, product_id, quantity) values (${cartId}, ${id}, ${randomInt(1, 999)})`;
  }
  const recipient = String.fromCodePoint(
    ...Array.from({ length: 200 }, () => randomInt(0x4e00, 0x9fff)),
  );
  const { email, read } = await orderGoods(backend, { [MUG]: 1 }, { customer, recipient });
  expect((await read()).status).toBe("paid");
  expect(simulator.intents()).toMatchObject([
    {
      description: expect.stringMatching(/^Order \w{8}: 1 × Stoneware Mug, /),
      shipping: { name: recipient, address: { line1: address.line1, postal_code: "97301" } },
      metadata: { email, cart_id: cartId },
      receipt_email: null,
    },
  ]);
});
