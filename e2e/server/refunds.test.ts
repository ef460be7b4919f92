import { sql } from "drizzle-orm";
import { describe, expect, test, vi } from "vitest";
import { signedInStaff } from "../support/accounts";
import { WEBHOOK_PATH } from "../support/backend";
import { hasPostgres } from "../support/database";
import {
  atCheckout,
  cards,
  chargeBehindTheShop,
  checkoutForTest,
  inParallel,
  shopForTest,
} from "../support/fixtures";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

async function paidOrder(checkout, staff) {
  const { customer, simulator, pay } = checkout;
  const { paymentId, orderId } = (await pay()).data;
  const refund = (changes, options) =>
    staff.mutate(
      "refunds.create",
      { idempotencyKey: "refund", paymentId, amount: 500, ...changes },
      options,
    );
  const order = async () => (await customer.query("orders.get", { orderId })).data;
  const atStripe = () => simulator.refunds().map((it) => it.amount);
  return { ...checkout, staff, refund, order, atStripe, intentId: simulator.intents()[0].id };
}

async function setUp(purchase) {
  const checkout = await checkoutForTest(purchase);
  const { backend, simulator } = checkout;
  async function reconcileAfter(ms) {
    await backend.passTime(ms);
    await backend.reconcile();
  }
  return {
    ...(await paidOrder(checkout, await backend.staff())),
    reconcileAfter,
    sendWebhooks: (fate = "deliver") =>
      simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH, fate: () => fate }),
    alarms: async () => (await backend.sql`select kind from alarms`).map((it) => it.kind),
  };
}

test.skipIf(!hasPostgres)(
  "an order that is read as its refund settles agrees with itself",
  async () => {
    const { backend, customer, refund, order } = await setUp();
    await refund();
    const orderId = (await order()).id;
    await backend.sql`update refunds set status = 'pending'; update orders set refunded = 0`;
    // On one connection, the read of the refunds queues behind that of the lines.
    const { url } = await backend.addInstance({ DATABASE_POOL_SIZE: "1" });
    let reading;
    await backend.services.db.transaction(async (tx) => {
      await tx.execute(sql`lock table order_lines`);
      reading = customer.query("orders.get", { orderId }, { url });
      const waiting = () =>
        backend.sql`select from pg_locks where relation = 'order_lines'::regclass and not granted
        and database = (select oid from pg_database where datname = current_database())`;
      await expect.poll(waiting).toHaveLength(1);
      await tx.execute(
        sql`update refunds set status = 'succeeded'; update orders set refunded = 500`,
      );
    });
    expect((await reading).data).toMatchObject({ refunded: 0, refunds: [{ status: "pending" }] });
  },
);

describe.skipIf(!hasPostgres)("over two server processes", () => {
  async function setUpShop() {
    const shop = await shopForTest({ servers: 2, env: { IDEMPOTENCY_WAIT_MS: "14000" } });
    const order = await paidOrder(
      await atCheckout(shop, { quantity: 3 }),
      await signedInStaff(shop),
    );
    shop.simulator.setLatency(100);
    return { ...order, either: (index) => ({ url: shop.servers[index % 2].url }) };
  }

  test("50 identical refund requests: 1 refund at Stripe", async () => {
    const { refund, either, atStripe, order, calls } = await setUpShop();
    const replies = await inParallel(50, (index) => refund({}, either(index)));
    const { refundId, status } = replies[0].data;
    expect(replies.map((it) => it.text)).toEqual(Array(50).fill(replies[0].text));
    expect([status, atStripe(), (await order()).refunded]).toEqual(["succeeded", [500], 500]);
    expect(calls("create_refund")).toMatchObject([
      { idempotencyKey: `refund_${refundId}`, params: { metadata: { refund_id: refundId } } },
    ]);
  });

  test("50 different refunds racing for a third each: exactly 3", async () => {
    const { refund, either, atStripe, order, calls } = await setUpShop();
    const replies = await inParallel(50, (index) =>
      refund({ idempotencyKey: `r${index}`, amount: 1900 }, either(index)),
    );
    expect(replies.filter((it) => it.error?.data.reason === "over_refundable")).toHaveLength(47);
    expect([atStripe(), (await order()).refunded]).toEqual([[1900, 1900, 1900], 5700]);
    expect(calls("create_refund")).toHaveLength(3);
  });
});

describe("a refund whose outcome is unknown", () => {
  test.each([
    ["drop_request", {}],
    ["drop_reply", { times: Infinity }],
    ["rate_limit", {}],
    ["stored_500_after_work", {}],
    ["stored_500_late_work", {}],
  ])("after %s ends as 1 refund, recorded once", async (effect, more) => {
    const { backend, simulator, refund, atStripe, order } = await setUp();
    simulator.addFault({ on: "create_refund", effect, ...more });
    await vi.waitUntil(async () => (await refund()).data.status === "succeeded", 20_000);
    expect(atStripe()).toEqual([500]);
    expect(await order()).toMatchObject({ refunded: 500, refunds: [{ status: "succeeded" }] });
    expect(await backend.audit()).toEqual([]);
  });

  test("a refusal of the SDK's hidden resend is not taken for a failure", async () => {
    const { simulator, refund, atStripe } = await setUp();
    simulator.addFault({ on: "create_refund", effect: "drop_reply" });
    simulator.addFault({ on: "create_refund", effect: "unauthorized" });
    expect([(await refund()).data.status, atStripe()]).toEqual(["succeeded", [500]]);
  });

  test.each(["a retry", "the reconciler"])(
    "is found, not resent, by %s after 25 hours",
    async (who) => {
      const { backend, simulator, refund, atStripe, order, reconcileAfter, calls } = await setUp();
      simulator.addFault({ on: "create_refund", effect: "stored_500_after_work" });
      simulator.addFault({ on: "list_refunds", effect: "unavailable", times: Infinity });
      expect((await refund()).data).toEqual({ refundId: expect.any(String), status: "pending" });
      simulator.clearFaults();
      await backend.sql`delete from idempotency_keys`;
      if (who === "a retry") await backend.passTime(25 * HOUR).then(() => refund());
      else await reconcileAfter(25 * HOUR);
      expect([atStripe(), (await order()).refunded, calls("create_refund").length]).toEqual([
        [500],
        500,
        1,
      ]);
    },
  );

  test("after a stored 500 keeps its amount reserved, and past 23 hours is staff's to write off", async () => {
    const { simulator, staff, refund, atStripe, reconcileAfter, alarms } = await setUp();
    simulator.addFault({ on: "create_refund", effect: "stored_500" });
    const { refundId, status } = (await refund({ amount: 1900 })).data;
    const writeOff = () => staff.mutate("refunds.writeOff", { refundId });
    expect(status).toBe("pending");
    expect((await refund({ idempotencyKey: "again" })).error.message).toBe(
      "Only $0.00 is left to refund.",
    );
    expect((await writeOff()).status).toBe(412);

    await reconcileAfter(25 * HOUR);
    expect((await refund({ amount: 1900 })).data.status).toBe("pending");
    expect([atStripe(), await alarms()]).toEqual([[], ["refund_unknown"]]);
    expect((await writeOff()).data.status).toBe("failed");
    expect((await refund({ idempotencyKey: "afresh", amount: 1900 })).data.status).toBe(
      "succeeded",
    );
    expect(atStripe()).toEqual([1900]);
  });

  test.each([
    ["a first send fails it", 0, 402],
    ["a resend proves nothing", 1, 200],
  ])("Stripe's refusal of %s", async (_, earlierSends, status) => {
    const { simulator, intentId, refund, order } = await setUp();
    simulator.refundInDashboard(intentId);
    if (earlierSends) simulator.addFault({ on: "create_refund", effect: "unavailable" });
    expect((await refund()).status).toBe(status);
    expect((await order()).refunded).toBe(1900);
  });

  test("abandon closes a key with no refund, and reports one that has started", async () => {
    const { staff, refund, atStripe } = await setUp();
    const abandon = (idempotencyKey, path = "refunds") =>
      staff.mutate(`${path}.abandon`, { idempotencyKey });
    expect((await abandon("late")).data.status).toBe("failed");
    expect((await refund({ idempotencyKey: "late" })).status).toBe(412);
    const { data } = await refund();
    expect([(await abandon("refund")).data, atStripe()]).toEqual([data, [500]]);
    expect((await abandon("refund", "payments")).status).toBe(422);
  });
});

test("two staff looking at one order: the second is told that the refunded total changed", async () => {
  const { backend, refund, atStripe, simulator } = await setUp();
  const colleague = await backend.staff();
  const send = simulator.hold({ on: "create_refund", at: "before" });
  const first = refund({ expectedRefunded: 0 });
  await send.reached;
  const [{ id: paymentId }] = await backend.sql`select id from payments`;
  const second = await colleague.mutate("refunds.create", {
    idempotencyKey: "refund",
    paymentId,
    amount: 500,
    expectedRefunded: 0,
  });
  send.release();
  expect(second.error.message).toContain("The refunded total has changed to $5.00");
  expect([(await first).status, atStripe()]).toEqual([200, [500]]);
});

test("restocking returns the named units once, and never more than were sold", async () => {
  const { backend, refund, stock } = await setUp({ productId: "numbered-print", quantity: 2 });
  const restock = (quantity) => [{ productId: "numbered-print", quantity }];
  await refund({ restock: restock(1) });
  await refund({ restock: restock(1) });
  await refund({ idempotencyKey: "without" });
  expect((await refund({ idempotencyKey: "more", restock: restock(2) })).error.data.reason).toBe(
    "over_restockable",
  );
  expect([await stock(), await backend.audit()]).toEqual([2, []]);
});

test("bad refunds are refused, and reach nobody", async () => {
  const { backend, refund, calls } = await setUp();
  const declined = await (await atCheckout(backend, { card: cards.declined })).pay();
  const cases = [
    [{ amount: 0 }, "invalid_input"],
    [{ amount: 12.5 }, "invalid_input"],
    [{ amount: 1901 }, "over_refundable"],
    [{ paymentId: crypto.randomUUID() }, "unknown_payment"],
    [{ paymentId: declined.error.data.paymentId }, "not_paid"],
    [{ destination: "credit" }, "no_account"],
  ];
  for (const [changes, reason] of cases) {
    expect((await refund({ idempotencyKey: reason, ...changes })).error.data.reason).toBe(reason);
  }
  expect([calls("create_refund"), await backend.sql`select from refunds`]).toEqual([[], []]);
});

describe("what happens at Stripe", () => {
  test("a refund's webhook arrives before the refund call returns: recorded once", async () => {
    const { backend, simulator, refund, order, sendWebhooks } = await setUp();
    sendWebhooks("early");
    expect((await refund()).data.status).toBe("succeeded");
    expect(simulator.deliveries()).toMatchObject([{ status: 200 }, { status: 200 }]);
    expect(await order()).toMatchObject({ refunded: 500, refunds: [{ cardAmount: 500 }] });
    expect(await backend.sql`select from mails where subject like 'Your refund%'`).toHaveLength(1);
  });

  test.each(["repeat", "lose"])(
    "a dashboard refund shows up when its webhooks %s",
    async (fate) => {
      const { simulator, intentId, refund, order, sendWebhooks, reconcileAfter } = await setUp();
      sendWebhooks(fate);
      simulator.refundInDashboard(intentId, 1500);
      await simulator.webhooksSettled();
      if (fate === "lose") await reconcileAfter(20 * MINUTE);
      expect(await order()).toMatchObject({ refunded: 1500, refunds: [{ cardAmount: 1500 }] });
      expect((await refund()).error.message).toBe("Only $4.00 is left to refund.");
    },
  );

  test("a refund that Stripe holds as pending is followed to its end", async () => {
    const { simulator, refund, order, reconcileAfter } = await setUp({ card: cards.refundPending });
    expect((await refund()).data).toMatchObject({ status: "pending", isAtStripe: true });
    expect((await order()).refunded).toBe(0);
    simulator.settleRefund(simulator.refunds()[0].id, "succeeded");
    simulator.addFault({ on: "list_events", effect: "unavailable", times: Infinity });
    await reconcileAfter(MINUTE);
    expect((await order()).refunded).toBe(500);
  });

  test("a refund that fails days later is taken back, reported, and can be made again", async () => {
    const { backend, simulator, refund, order, reconcileAfter, alarms } = await setUp();
    await refund({ amount: 1900 });
    await reconcileAfter(72 * HOUR);
    simulator.settleRefund(simulator.refunds()[0].id, "failed");
    expect((await backend.audit()).map((it) => it.kind)).toEqual(["refund_disagrees"]);
    await reconcileAfter(20 * MINUTE);
    expect(await order()).toMatchObject({ refunded: 0, refunds: [{ status: "failed" }] });
    expect([await alarms(), await backend.audit()]).toEqual([["refund_failed"], []]);
    expect((await refund({ idempotencyKey: "again", amount: 1900 })).data.status).toBe("succeeded");
  });

  test("a dispute is recorded, tells staff of each status once, and blocks refunds until it is won", async () => {
    const { backend, simulator, intentId, refund, sendWebhooks } = await setUp();
    sendWebhooks("repeat");
    const dispute = simulator.openDispute(intentId);
    await simulator.webhooksSettled();
    expect((await refund()).error.data.reason).toBe("disputed");
    simulator.closeDispute(dispute.id, "won");
    await simulator.webhooksSettled();
    expect(
      await backend.sql`select subject from mails where subject like 'Dispute%' order by created_at`,
    ).toEqual([
      { subject: "Dispute over $19.00: needs response" },
      { subject: "Dispute over $19.00: won" },
    ]);
    expect((await refund({ idempotencyKey: "after" })).status).toBe(200);
  });

  test("the audit finds a refund that only one side has", async () => {
    const { backend, simulator, intentId, refund } = await setUp();
    const kinds = async () => (await backend.audit()).map((it) => it.kind);
    await refund();
    simulator.refundInDashboard(intentId, 100);
    expect(await kinds()).toEqual(["refund_disagrees"]);
    await backend.sql`update refunds set stripe_refund_id = 're_nowhere', card_amount = 400`;
    expect(await kinds()).toEqual([
      "refund_disagrees",
      "refund_disagrees",
      "refund_not_at_stripe",
      "wrong_refunded_total",
      "books_disagree_with_order",
    ]);
  });
});

test.each([
  ["is charged back", ({ simulator, intentId }) => simulator.openDispute(intentId)],
  [
    "was wholly refunded, even if that failed later",
    async ({ simulator, refund }) => {
      await refund({ amount: 1900 });
      simulator.settleRefund(simulator.refunds()[0].id, "failed");
    },
  ],
])("an order that %s is not to be shipped", async (_, callOff) => {
  const shop = await setUp();
  await shop.backend.sql`update orders set requires_shipping = true, units_to_ship = 1;
    update order_lines set requires_shipping = true`;
  const toShip = async () => (await shop.staff.query("admin.toShip")).data.orders;
  expect(await toShip()).toHaveLength(1);
  await callOff(shop);
  await shop.backend.reconcile();
  expect(await toShip()).toEqual([]);
});

test("a corrected address gets the news of earlier refunds too", async () => {
  const { backend, staff, refund, order } = await setUp();
  await refund();
  const email = "right@example.com";
  await staff.mutate("admin.resendReceipt", {
    idempotencyKey: "resend",
    orderId: (await order()).id,
    email,
  });
  const mail =
    await backend.sql`select subject from mails where recipient = ${email} order by subject`;
  expect(mail.map((it) => it.subject.split(" ")[1])).toEqual(["receipt", "refund"]);
});

test("a dashboard refund whose first reads fail after a long outage is still found", async () => {
  const { simulator, intentId, order, reconcileAfter, alarms } = await setUp();
  simulator.refundInDashboard(intentId, 600);
  simulator.advanceClock(25 * HOUR);
  await chargeBehindTheShop(simulator, {});
  simulator.addFault({ on: "list_refunds", effect: "unavailable" });
  await reconcileAfter(20 * MINUTE);
  await reconcileAfter(20 * MINUTE);
  expect([(await order()).refunded, await alarms()]).toEqual([600, []]);
});
