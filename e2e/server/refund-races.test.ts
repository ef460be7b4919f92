import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { WEBHOOK_PATH } from "../support/backend";
import { consoleForTest } from "../support/console";
import { hasPostgres } from "../support/database";
import { cards, gate, inParallel, withWallet } from "../support/fixtures";
import { MUG, orderGoods } from "../support/goods";

const mugs = (quantity, more?) => [{ productId: MUG, quantity, ...more }];
const keyed = (input) => ({ idempotencyKey: randomUUID(), ...input });

/** A shop with 100 mugs in stock, whose Stripe sends no webhooks. Three mugs cost $84.00. */
async function setUp() {
  const { backend, simulator, staff } = await consoleForTest();
  await backend.sql`update products set stock = 100, units_stocked = 100 where id = ${MUG}`;
  async function order(quantity, options?) {
    const order = await orderGoods(backend, { [MUG]: quantity }, options);
    const { orderId, paymentId } = order;
    return {
      ...order,
      refund: (input) => staff.mutate("refunds.create", keyed({ paymentId, ...input })),
      ship: (lines) =>
        staff.mutate("admin.markShipped", { orderId, lines, parcelId: randomUUID() }),
      cancel: () => staff.mutate("admin.cancelOrder", keyed({ orderId })),
    };
  }
  async function catchUp() {
    await backend.passTime(60_000);
    await backend.reconcile();
  }
  const stock = async () =>
    (await backend.sql`select stock from products where id = ${MUG}`)[0].stock;
  return { backend, simulator, staff, order, catchUp, stock };
}

describe("a refund in Stripe's dashboard, which the shop has yet to hear of,", () => {
  test.each([[{ amount: 8400 }], [{ lines: mugs(1) }]])(
    "leaves nothing to ship if it was in full, and Stripe then refuses %j",
    async (input) => {
      const { backend, simulator, order } = await setUp();
      const { intentId, refund, read } = await order(3);
      simulator.refundInDashboard(intentId);
      expect((await refund(input)).status).toBe(402);
      expect(await read()).toMatchObject({ refunded: 8400, unitsToShip: 0 });
      expect(await backend.audit()).toEqual([]);
    },
  );

  test("leaves the goods owed if it was in part, and Stripe refuses the same again", async () => {
    const { simulator, order } = await setUp();
    const { intentId, refund, read } = await order(3);
    simulator.refundInDashboard(intentId, 5000);
    expect((await refund({ amount: 5000 })).status).toBe(402);
    expect(await read()).toMatchObject({ refunded: 5000, unitsToShip: 3 });
  });

  test("completes a full refund once Stripe accepts the shop's own half", async () => {
    const { backend, simulator, order, catchUp } = await setUp();
    const { intentId, refund, read } = await order(3);
    const endOutage = simulator.addFault({ on: "create_refund", effect: "unavailable", times: 99 });
    simulator.refundInDashboard(intentId, 4200);
    expect((await refund({ amount: 4200 })).data.status).toBe("pending");
    expect(await read()).toMatchObject({ refunded: 4200, unitsToShip: 3 });
    endOutage();
    await catchUp();
    expect(await read()).toMatchObject({ refunded: 8400, unitsToShip: 0 });
    expect(await backend.audit()).toEqual([]);
  });
});

test("a return is restocked while the money for a called-off unit is still owed", async () => {
  const { simulator, order, catchUp, stock } = await setUp();
  const { ship, refund, read, refundsAtStripe } = await order(3);
  await ship(mugs(2));
  await refund({ lines: mugs(1, { isReturn: true }) });
  await refund({ lines: mugs(1) });
  simulator.settleRefund(refundsAtStripe()[1].id, "failed");
  await catchUp();
  await refund({ lines: mugs(1, { isReturn: true }) });
  expect([(await read()).lines, await stock()]).toMatchObject([
    [{ calledOff: 1, returned: 2 }],
    100,
  ]);
});

test("a unit that may yet go back to its order is not put on sale by another refund", async () => {
  const { backend, simulator, staff, order, stock } = await setUp();
  const { refund, read } = await order(3);
  simulator.addFault({ on: "create_refund", effect: "stored_500" });
  const { refundId } = (await refund({ lines: mugs(2), restock: [] })).data;
  await refund({ amount: 100, restock: mugs(1) });
  await backend.passTime(24 * 3_600_000);
  await staff.mutate("refunds.writeOff", { refundId });
  expect([(await read()).unitsToShip, await stock()]).toEqual([2, 98]);
});

test("a top-up's refund that fails during a chargeback leaves no credit, until that is won", async () => {
  const { backend, simulator, staff } = await setUp();
  simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
  const { customer, topUp } = await withWallet(backend, 2000);
  async function balance() {
    await simulator.webhooksSettled();
    return (await customer.query("wallet.get")).data.balance;
  }
  await staff.mutate("refunds.create", keyed({ paymentId: topUp.paymentId, amount: 1500 }));
  const dispute = simulator.openDispute(simulator.intents()[0].id);
  expect(await balance()).toBe(0);
  simulator.settleRefund(simulator.refunds()[0].id, "failed");
  expect([await balance(), await backend.audit()]).toEqual([0, []]);
  simulator.closeDispute(dispute.id, "won");
  expect([await balance(), await backend.audit()]).toEqual([2000, []]);
});

describe.skipIf(!hasPostgres)("in a race", () => {
  test("refunds of the same units share them, and each unit is restocked once", async () => {
    const { backend, order, stock } = await setUp();
    const { refund, refundsAtStripe } = await order(5);
    const replies = await inParallel(8, () => refund({ lines: mugs(2) }));
    expect(replies.map((it) => it.status).sort()).toEqual([200, 200, ...Array(6).fill(412)]);
    expect(refundsAtStripe().map((it) => it.amount)).toEqual([5600, 5600]);
    expect([await stock(), await backend.audit()]).toEqual([99, []]);
  });

  test("an order is canceled or charged, never both", async () => {
    const { backend, simulator, order, stock } = await setUp();
    simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
    for (const at of ["before", "after"] as const) {
      const { cancel, intentId, read } = await order(1, { card: cards.challenge });
      const call = simulator.hold({ on: "cancel_intent", at });
      const replies = inParallel(at === "before" ? 1 : 3, cancel);
      await call.reached;
      if (at === "before") simulator.completeChallenge(intentId, "pass");
      await simulator.webhooksSettled();
      call.release();
      const statuses = new Set((await replies).map((it) => it.status));
      expect([...statuses, (await read()).status]).toEqual(
        at === "before" ? [412, "paid"] : [200, "canceled"],
      );
    }
    expect([simulator.charges().length, await stock(), await backend.audit()]).toEqual([1, 99, []]);
  });

  test("a free order's stock returns once, whether it is canceled, refunded or shipped", async () => {
    const { backend, order, stock } = await setUp();
    await backend.sql`insert into discount_codes (code, rate) values ('FREE', 100000);
      update shipping_rates set price = 0`;
    const shipped = await inParallel(6, async (first) => {
      const { cancel, refund, ship } = await order(2, { discountCode: "FREE" });
      const acts = [cancel, () => refund({ lines: mugs(1) }), () => ship(mugs(1))];
      const replies = await inParallel(3, (index) => acts[(first + index) % 3]());
      const [canceled, , parcel] = acts.map((_, index) => replies[(index + 6 - first) % 3].status);
      expect([canceled, parcel].sort()).toEqual([200, 412]);
      return parcel === 200;
    });
    expect([await stock(), await backend.audit()]).toEqual([
      100 - shipped.filter(Boolean).length,
      [],
    ]);
  });

  test("two refunds that settle together do not deadlock with the customer's checkout", async () => {
    const { backend, simulator, order, stock } = await setUp();
    const { customer } = await withWallet(backend, 2000, { productId: MUG });
    const first = await order(3, { customer, credit: 1000, card: cards.refundPending });
    // One needs the product's lock, and the next the wallet's.
    await first.refund({ lines: mugs(1) });
    await first.refund({ amount: 5000 });
    for (const { id } of first.refundsAtStripe()) simulator.settleRefund(id, "succeeded");

    // The checkout stops at its code, which it locks after the wallet and before the product.
    const waiting = () => backend.sql`select from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock' and query ~ 'discount_codes|customers'`;
    const [locked, released] = [gate(), gate()];
    const blocker = backend.services.db.transaction(async (tx) => {
      await tx.execute(sql`select from discount_codes for no key update`);
      locked.open();
      await released.opened;
    });
    await locked.opened;
    const second = order(1, { customer, credit: 1000, discountCode: "WELCOME10" });
    await expect.poll(waiting).toHaveLength(1);
    const settled = backend.reconcile();
    await expect.poll(waiting).toHaveLength(2);
    released.open();
    await Promise.all([blocker, second, settled]);

    expect(backend.logs()).not.toContain("deadlock");
    expect([(await first.read()).refunded, await stock()]).toEqual([7800, 97]);
  });
});
