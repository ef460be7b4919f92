import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { orderNumber } from "@/lib/protocol";
import { exportCsv } from "@/server/books/exports";
import { WEBHOOK_PATH } from "../support/backend";
import { consoleForTest, idsOf } from "../support/console";
import { hasPostgres } from "../support/database";
import { cards, inParallel, withWallet } from "../support/fixtures";
import { MUG, orderGoods } from "../support/goods";

const mugs = (quantity, more?) => [{ productId: MUG, quantity, ...more }];
const keyed = (input) => ({ idempotencyKey: randomUUID(), ...input });
const reasonOf = (reply) => [reply.status, reply.error?.data.reason];

/** A shop with 10 mugs in stock, whose Stripe sends webhooks. */
async function setUp() {
  const { backend, simulator, staff, read } = await consoleForTest();
  simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
  await backend.sql`update products set stock = 10, units_stocked = 10 where id = ${MUG}`;
  async function atStripe(act) {
    const result = act();
    await simulator.webhooksSettled();
    return result;
  }
  return {
    ...{ backend, simulator, staff, read, atStripe },
    stock: async () => (await backend.sql`select stock from products where id = ${MUG}`)[0].stock,
    /** The sum of one of an export's columns, in cents. No cell here has a comma. */
    async column(file, name) {
      const text = await (await exportCsv(backend.services, file)).text();
      const [header, ...rows] = text
        .replaceAll('"', "")
        .trim()
        .split("\r\n")
        .map((row) => row.split(","));
      return rows.reduce(
        (sum, row) => sum + Math.round(100 * Number(row[header.indexOf(name)])),
        0,
      );
    },
    async order(items, options?) {
      const order = await orderGoods(backend, items, options);
      const { orderId, paymentId } = order;
      return {
        ...order,
        refund: (input) => staff.mutate("refunds.create", keyed({ paymentId, ...input })),
        ship: (lines?, more?) =>
          staff.mutate("admin.markShipped", { orderId, lines, parcelId: randomUUID(), ...more }),
        cancel: () => staff.mutate("admin.cancelOrder", keyed({ orderId })),
        endRefund: (outcome, index = -1) =>
          atStripe(() => simulator.settleRefund(order.refundsAtStripe().at(index).id, outcome)),
        toPack: async () =>
          (await read("toShip")).orders.find(({ id }) => id === orderId)?.lines[0].quantity ?? 0,
        mails: (subject) =>
          backend.sql`select body from mails where order_id = ${orderId} and subject like ${`${subject}%`} order by created_at`,
      };
    },
  };
}

describe("a refund of units", () => {
  test("leaves the rest to pack, restocks what it called off, and names it in the mail", async () => {
    const { backend, order, stock } = await setUp();
    const { refund, toPack, read, mails } = await order({ [MUG]: 3 });
    await refund({ lines: mugs(2) });
    expect([await toPack(), await stock()]).toEqual([1, 9]);
    expect(await read()).toMatchObject({ refunded: 5600, lines: [{ calledOff: 2, returned: 0 }] });
    const [{ body }] = await mails("Your refund for");
    for (const text of ["refunded you $56.00", "2 × Stoneware Mug", "Order total: $84.00"]) {
      expect(body).toContain(text);
    }
    expect(reasonOf(await refund({ lines: mugs(2) }))).toEqual([412, "over_refundable_units"]);
    expect(await backend.audit()).toEqual([]);
  });

  test("withdraws that download, and leaves the others", async () => {
    const { refund, read } = await (await setUp()).order({ "field-guide": 1, wallpapers: 2 });
    await refund({
      lines: ["field-guide", "wallpapers"].map((productId) => ({ productId, quantity: 1 })),
    });
    expect((await read()).downloads).toMatchObject([{ productId: "wallpapers" }]);
  });

  test("each in turn returns the whole of a discounted order, also around a failure", async () => {
    const { backend, order } = await setUp();
    await backend.sql`insert into discount_codes (code, amount) values ('OFF', 2300)`;
    const it = await order({ "field-guide": 3 }, { discountCode: "OFF" });
    const one = () => it.refund({ lines: [{ productId: "field-guide", quantity: 1 }] });
    await one();
    await one();
    await it.endRefund("failed", 0);
    await one();
    await one();
    expect(it.refundsAtStripe().map(({ amount }) => amount)).toEqual([1133, 1134, 1133, 1133]);
    expect(await it.read()).toMatchObject({ total: 3400, refunded: 3400 });
  });

  test("calls off an unshipped unit before a shipped one, unless it is a return", async () => {
    const { order, stock } = await setUp();
    const { refund, ship, read, toPack } = await order({ [MUG]: 4 });
    expect(reasonOf(await refund({ lines: mugs(1, { isReturn: true }) }))).toEqual([
      412,
      "over_returnable",
    ]);
    await ship(mugs(3));
    await refund({ lines: mugs(1, { isReturn: true }) });
    expect([await toPack(), await stock()]).toEqual([1, 7]);
    // The second of these is with the customer, who was not said to have sent it back.
    await refund({ lines: mugs(2) });
    expect([await toPack(), await stock()]).toEqual([0, 8]);
    expect((await read()).lines).toMatchObject([{ calledOff: 1, shipped: 3, returned: 2 }]);
  });

  test("that fails late leaves its unit called off, and can be made again for that unit", async () => {
    const { backend, order, stock } = await setUp();
    const { refund, endRefund, toPack, read } = await order({ [MUG]: 3 });
    await refund({ lines: mugs(1) });
    await endRefund("failed");
    expect([await toPack(), (await read()).refunded]).toEqual([2, 0]);
    await refund({ lines: mugs(1) });
    expect([await toPack(), (await read()).refunded, await stock()]).toEqual([2, 2800, 8]);
    expect(await backend.audit()).toEqual([]);
  });

  test("that never reaches Stripe gives its units back to the order", async () => {
    const { backend, simulator, staff, order, stock } = await setUp();
    const { refund, toPack, read } = await order({ [MUG]: 3 });
    simulator.addFault({ on: "create_refund", effect: "stored_500" });
    const { refundId } = (await refund({ lines: mugs(2) })).data;
    expect(await toPack()).toBe(1);
    await backend.passTime(24 * 3_600_000);
    const { message } = (await staff.mutate("refunds.writeOff", { refundId })).data;
    expect(message).toContain("staff wrote it off");
    expect([await toPack(), await stock()]).toEqual([3, 7]);
    expect((await read()).refunds).toMatchObject([{ status: "failed" }]);
  });

  test("is refused for what the order lacks, and restocks only what is picked", async () => {
    const { refund } = await (await setUp()).order({ [MUG]: 3 });
    for (const [input, expected] of [
      [{}, [400, "invalid_input"]],
      [{ lines: [] }, [400, "invalid_input"]],
      [{ lines: [{ productId: "wallpapers", quantity: 1 }] }, [412, "not_in_order"]],
      [{ lines: [...mugs(2), ...mugs(2)] }, [412, "over_refundable_units"]],
      [{ lines: mugs(1), restock: mugs(2) }, [412, "over_restockable"]],
    ]) {
      expect(reasonOf(await refund(input)), JSON.stringify(input)).toEqual(expected);
    }
  });
});

describe("a refund by amount", () => {
  test("of half, which fails and is made again, leaves the goods owed", async () => {
    const { refund, endRefund, toPack, read, mails } = await (await setUp()).order({ [MUG]: 3 });
    await refund({ amount: 4200 });
    await endRefund("failed");
    await refund({ amount: 4200 });
    expect([await toPack(), (await read()).refunded]).toEqual([3, 4200]);
    expect(await mails("Your refund did not arrive")).toHaveLength(1);
    await refund({ amount: 4200 });
    expect(await toPack()).toBe(0);
  });

  test("calls off the units that it restocks", async () => {
    const { order, stock } = await setUp();
    const { refund, toPack } = await order({ [MUG]: 3 });
    await refund({ amount: 100, restock: mugs(2) });
    expect([await toPack(), await stock()]).toEqual([1, 9]);
  });

  test("that was pending stays in the customer's view when it fails", async () => {
    const { order, read } = await setUp();
    const it = await order({ [MUG]: 1 }, { card: cards.refundPending });
    await it.refund({ amount: 500 });
    expect((await read("search")).orders).toMatchObject([{ refunding: 500 }]);
    await it.endRefund("failed");
    expect(await it.read()).toMatchObject({ refunding: 0, refunds: [{ status: "failed" }] });
    expect((await read("attention")).alarms[0].message).not.toContain("_");
  });
});

describe("a parcel", () => {
  test("ships part of an order once, with one mail, and shows in the order list", async () => {
    const { staff, order } = await setUp();
    const { ship, toPack, mails, customer, read } = await order({ [MUG]: 3 });
    const tracking = {
      parcelId: randomUUID(),
      carrier: "Post",
      trackingUrl: "https://post.example/1",
    };
    const replies = await inParallel(10, () => ship(mugs(1), tracking));
    expect(new Set(replies.map((it) => it.text)).size).toBe(1);
    expect([await toPack(), (await read()).shippedAt]).toEqual([2, null]);
    const { id: parcelId } = (await ship()).data;
    await staff.mutate("admin.setTracking", { parcelId, carrier: "Van", trackingUrl: null });

    const [first, second, ...more] = await mails("We have shipped");
    expect(first.body).toMatch(/1 × Stoneware Mug.*https:\/\/post.example\/1.*The rest/s);
    expect([second.body.includes("The rest"), more]).toEqual([false, []]);
    expect((await customer.query("orders.list")).data.orders).toMatchObject([
      { unitsToShip: 0, parcels: [{ carrier: "Post" }, { carrier: "Van", lines: mugs(2) }] },
    ]);
    expect((await ship(mugs(1), { trackingUrl: "javascript:alert(1)" })).status).toBe(400);
    expect((await ship(mugs(1), { parcelId: undefined })).status).toBe(400);
  });

  test("is refused, with the reason, once the list that showed it is stale", async () => {
    const { simulator, order, atStripe } = await setUp();
    const [refunded, disputed, reduced] = await inParallel(3, () => order({ [MUG]: 3 }));
    await refunded.refund({ amount: refunded.total });
    await reduced.refund({ lines: mugs(2) });
    const dispute = await atStripe(() => simulator.openDispute(disputed.intentId));
    await atStripe(() => simulator.closeDispute(dispute.id, "lost"));
    for (const [it, reason] of [
      [refunded, "have been refunded"],
      [disputed, "in a dispute"],
      [reduced, "now owed 1 × Stoneware Mug, not 3"],
    ]) {
      const { status, error } = await it.ship(mugs(3));
      expect([status, error.message]).toEqual([412, expect.stringContaining(reason)]);
    }
    await atStripe(() => simulator.closeDispute(dispute.id, "won"));
    expect(await disputed.toPack()).toBe(3);
  });

  test("can be undone, and the customer is told only if its mail had left", async () => {
    const { backend, staff, order } = await setUp();
    const { ship, refund, toPack, mails, read } = await order({ [MUG]: 3 });
    const undo = (parcelId) => staff.mutate("admin.undoParcel", { parcelId });
    const { id } = (await ship()).data;
    await undo(id);
    expect([await toPack(), await mails("We have shipped"), await mails("A correction")]).toEqual([
      3,
      [],
      [],
    ]);
    expect((await ship(undefined, { parcelId: id })).status).toBe(412);

    const second = (await ship()).data;
    await backend.reconcile();
    await refund({ lines: mugs(1) });
    await inParallel(3, () => undo(second.id));
    expect(await mails("A correction")).toHaveLength(1);
    expect(await read()).toMatchObject({
      parcels: [],
      lines: [{ calledOff: 1, shipped: 0, returned: 0 }],
    });
    expect([await toPack(), await backend.audit()]).toEqual([2, []]);
  });

  test.skipIf(!hasPostgres)("and refunds that race share the units between them", async () => {
    const { backend, order } = await setUp();
    const { ship, refund, read } = await order({ [MUG]: 6 });
    await inParallel(12, (index) => (index % 3 ? ship(mugs(1)) : refund({ lines: mugs(1) })));
    const [{ calledOff, shipped, returned }] = (await read()).lines;
    expect([calledOff + shipped, calledOff + returned, await backend.audit()]).toEqual([6, 4, []]);
  });
});

describe("staff cancel", () => {
  test("a free order once, and its stock and its code's use return", async () => {
    const { backend, order, stock, read } = await setUp();
    await backend.sql`insert into discount_codes (code, rate, use_limit) values ('FREE', 100000, 1);
      update shipping_rates set price = 0`;
    const it = await order({ [MUG]: 2, "field-guide": 1 }, { discountCode: "FREE" });
    const replies = await inParallel(5, it.cancel);
    expect(replies.map((reply) => reply.data.status)).toEqual(Array(5).fill("canceled"));
    expect([await stock(), await it.toPack(), (await read("stats")).totals.orders]).toEqual([
      10, 0, 0,
    ]);
    expect(await it.read()).toMatchObject({ status: "canceled", downloads: [] });
    expect([(await it.mails("We have canceled")).length, await backend.audit()]).toEqual([1, []]);

    const again = await order({ [MUG]: 1 }, { discountCode: "FREE" });
    await again.ship();
    expect(reasonOf(await again.cancel())).toEqual([412, "already_shipped"]);
  });

  test("an unpaid order only once Stripe has, and never a paid one", async () => {
    const { simulator, order, stock } = await setUp();
    const it = await order({ [MUG]: 2 }, { card: cards.challenge });
    await simulator.webhooksSettled();
    expect((await it.read()).needsCustomer).toBe(true);
    const endOutage = simulator.addFault({
      on: "cancel_intent",
      effect: "unavailable",
      times: Infinity,
    });
    expect([(await it.cancel()).data.status, await stock()]).toEqual(["pending", 8]);
    endOutage();
    expect([(await it.cancel()).data.status, await stock()]).toEqual(["canceled", 10]);
    expect((await it.read()).failureMessage).toContain("The shop canceled");

    simulator.setWebhooks(null);
    const late = await order({ [MUG]: 1 }, { card: cards.challenge });
    simulator.completeChallenge(late.intentId, "pass");
    expect(reasonOf(await late.cancel())).toEqual([412, "already_paid"]);
    expect([simulator.charges().length, await stock()]).toEqual([1, 9]);
  });
});

describe("the books", () => {
  test("have one refund total, with a top-up and a split payment whose card part failed", async () => {
    const { backend, staff, order, read, column } = await setUp();
    const { customer, topUp } = await withWallet(backend, 2000);
    await staff.mutate("refunds.create", keyed({ paymentId: topUp.paymentId, amount: 1500 }));
    const split = await order({ [MUG]: 1 }, { customer, credit: 500 });
    await split.refund({ amount: split.total });
    await split.endRefund("failed");
    const totals = ["payments.csv", "refunds.csv", "movements.csv"].map((it) =>
      column(it, "refunded"),
    );
    expect([(await read("stats")).totals.refunded, ...(await Promise.all(totals))]).toEqual(
      Array(4).fill(2000),
    );
    const parts = ["card_amount", "credit_amount"].map((it) => column("refunds.csv", it));
    expect(await Promise.all(parts)).toEqual([1500, 500]);
  });

  test("show a lost dispute on the badge, in the sales and in the export", async () => {
    const { backend, simulator, order, read, atStripe, column } = await setUp();
    const { intentId } = await order({ "field-guide": 1 });
    const dispute = await atStripe(() => simulator.openDispute(intentId));
    await atStripe(() => simulator.closeDispute(dispute.id, "lost"));
    expect((await read("search")).orders).toMatchObject([{ chargedBack: 1900 }]);
    expect((await read("stats")).totals).toMatchObject({
      chargedBack: 1900,
      netSales: 0,
      netCard: 0,
    });
    expect(await (await exportCsv(backend.services, "payments.csv")).text()).toContain(
      '"purchase","charged_back"',
    );
    expect(await column("payments.csv", "net_sales")).toBe(0);
  });

  test("keep an earlier currency in view, and refuse credit in it", async () => {
    const { backend, order, read } = await setUp();
    const { customer, email } = await withWallet(backend, 700);
    const older = await order({ "field-guide": 1 }, { customer });
    await backend.sql`update shop_settings set currency = 'jpy'`;
    expect(reasonOf(await older.refund({ amount: 100, destination: "credit" }))).toEqual([
      412,
      "currency_changed",
    ]);
    expect(await read("stats")).toMatchObject({
      currency: "jpy",
      otherCurrencies: [{ currency: "usd", totals: { sales: 1900, topUps: 700 } }],
    });
    expect((await read("creditHolders")).holders).toMatchObject([
      { email, currency: "usd", balance: 700 },
    ]);
    expect((await older.refund({ amount: 100 })).status).toBe(200);
  });
});

test("only two card charges of one amount look like a double charge", async () => {
  const { backend, order, read } = await setUp();
  const { customer, topUp } = await withWallet(backend, 1900);
  const lookalikes = async ({ orderId }) => idsOf((await read("order", { orderId })).lookalikes);
  const withCredit = await order({ "field-guide": 1 }, { customer, credit: 1900 });
  expect([await lookalikes(withCredit), await lookalikes(topUp)]).toEqual([[], []]);
  expect(await lookalikes(await order({ "field-guide": 1 }, { customer }))).toEqual([
    topUp.orderId,
  ]);
});

test("search takes an order as it is printed, its recipient, and an address from a mail", async () => {
  const { order, read } = await setUp();
  const { orderId, email } = await order({ [MUG]: 1 }, { recipient: "Zoë van Test-Case" });
  await order({ [MUG]: 1 });
  const number = orderNumber(orderId);
  for (const query of [
    ...[
      `Order ${number}`,
      `order #${number}.`,
      `Order number: ${number}`,
      `Your receipt for PayOnce order ${number}`,
    ],
    ...["Zoë van Test-Case", " test-case,  zoë", "VAN"],
    ...[`Zoë <${email}>`, `"Case, Zoë" <${email.toUpperCase()}>`, `mailto:${email}`],
  ]) {
    expect(idsOf((await read("search", { query })).orders), query).toEqual([orderId]);
  }
});
