import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { itemHolders } from "@/server/orders/items";
import { sellItem } from "@/server/orders/sell-item";
import { itemPayment } from "@/server/trpc/inputs";
import { paymentOutput } from "@/server/trpc/outputs/checkout";
import { idempotentProcedure } from "@/server/trpc/procedures";
import { signUp, uniqueEmail } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { addUpExports, exportsOf, readExport } from "../support/exports";
import { cards, inParallel } from "../support/fixtures";
import { startPostgres } from "../support/postgres";
import { startExampleShop } from "./example-shop";

const MINUTE = 60_000;

/** Sells whatever item the test describes. */
const sellAny = idempotentProcedure({
  input: itemPayment.extend({ item: z.any() }),
  output: paymentOutput,
}).mutation(({ ctx, input }) => sellItem(ctx, input, async () => input.item));

let shop, other, staff;

beforeAll(async () => {
  shop = await startExampleShop({ routes: { sellAny } });
  other = hasPostgres ? await shop.addInstance() : shop;
  staff = await shop.staff();
});
afterEach(() => shop.simulator.clearFaults());
afterAll(() => shop.close());

/** A new guest, one click from booking the slot. */
async function visitor(slot, card?, at = shop) {
  const customer = at.customer();
  await customer.mutate("account.startGuest", {});
  const tab = (card?) => ({
    idempotencyKey: randomUUID(),
    confirmationToken: at.simulator.createToken(card),
  });
  const input = { ...tab(card), email: uniqueEmail(), expectedTotal: slot.price, page: "/book" };
  return {
    ...{ customer, input, tab },
    book: (changes = {}, { url } = at) =>
      customer.mutate("bookings.book", { ...input, slotId: slot.id, ...changes }, { url }),
    sees: async () => (await customer.query("bookings.slots")).data.find((it) => it.id === slot.id),
  };
}

const intentsFor = (slot, { simulator } = shop) =>
  simulator.intents().filter((it) => it.description.endsWith(slot.name));
const chargesFor = (slot, at = shop) =>
  at.simulator
    .charges()
    .filter((charge) => intentsFor(slot, at).some((it) => it.id === charge.intentId));
const refundedOf = (charge, { simulator } = shop) =>
  sum(simulator.refunds().filter((it) => it.payment_intent === charge.intentId));
const sum = (rows) => rows.reduce((total, it) => total + it.amount, 0);
const refund = (paymentId, input) =>
  staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, ...input });

test("duplicates charge once, and the receipt, the order page and the console name the slot", async () => {
  const slot = await shop.addSlot();
  const { book, sees, customer, input } = await visitor(slot);
  const replies = await inParallel(hasPostgres ? 20 : 2, (n) => book({}, n % 2 ? other : shop));
  expect(new Set(replies.map((it) => it.text)).size).toBe(1);
  const { orderId, status } = replies[0].data;
  expect([status, chargesFor(slot).map((it) => it.amount)]).toEqual(["succeeded", [4500]]);
  expect(await sees()).toMatchObject({ isFree: false, isMine: true });
  expect(await (await visitor(slot)).sees()).toMatchObject({ isFree: false, isMine: false });

  expect((await customer.query("orders.get", { orderId })).data).toMatchObject({
    ...{ status: "paid", total: 4500, unitsToShip: 0 },
    lines: [{ name: slot.name, quantity: 1, page: "/book" }],
  });
  expect(await shop.sql`select body from mails where recipient = ${input.email}`).toEqual([
    { body: expect.stringContaining(`1 × ${slot.name}: $45.00`) },
  ]);
  expect((await staff.query("admin.order", { orderId })).text).toContain(slot.name);
});

test.skipIf(!hasPostgres)("of 12 customers and tabs that race for a slot, one pays", async () => {
  const slot = await shop.addSlot();
  const racers = await inParallel(6, () => visitor(slot));
  const replies = await inParallel(12, (n) => {
    const { book, tab } = racers[n % 6];
    return book(tab(), n < 6 ? other : shop);
  });
  const refusals = replies.flatMap((it) => it.error?.message ?? []);
  expect(refusals.filter((it) => it.includes("no longer available"))).toHaveLength(10);
  expect(refusals.filter((it) => it.includes("You already have an order"))).toHaveLength(1);
  expect([intentsFor(slot).length, chargesFor(slot).length]).toEqual([1, 1]);
});

test("a decline frees the slot", async () => {
  const slot = await shop.addSlot();
  const { book, tab, sees } = await visitor(slot, cards.declined);
  expect([(await book()).status, (await sees()).isFree]).toEqual([402, true]);
  expect((await book(tab())).data.status).toBe("succeeded");
  expect(chargesFor(slot)).toHaveLength(1);
});

test("3-D Secure holds the slot, and the reconciler finishes with no browser", async () => {
  const slot = await shop.addSlot();
  const { book, customer, input } = await visitor(slot, cards.challenge);
  const { status, orderId } = (await book()).data;
  expect([status, (await (await visitor(slot)).book()).status]).toEqual(["requires_action", 412]);
  const liveKeyOn = async (page) =>
    (await customer.query("payments.onPage", { page })).data.liveKey;
  expect([await liveKeyOn("/book"), await liveKeyOn("/")]).toEqual([input.idempotencyKey, null]);

  shop.simulator.completeChallenge(intentsFor(slot)[0].id, "pass");
  await shop.passTime(2 * MINUTE);
  await shop.reconcile();
  expect((await customer.query("orders.get", { orderId })).data.status).toBe("paid");
  expect([await liveKeyOn("/book"), chargesFor(slot).length]).toEqual([null, 1]);
});

test("a challenge that is left for five minutes gives the slot to the next buyer", async () => {
  const slot = await shop.addSlot();
  const [first, second] = [await visitor(slot, cards.challenge), await visitor(slot)];
  await first.book();
  await shop.passTime(6 * MINUTE);
  expect((await second.sees()).isFree).toBe(true);
  expect((await second.book()).data.status).toBe("succeeded");
  expect([(await first.book()).status, chargesFor(slot).length]).toEqual([402, 1]);
});

test("a reply from Stripe is lost, and the guest signs up before the retry", async () => {
  const slot = await shop.addSlot();
  const { book, customer, sees } = await visitor(slot);
  shop.simulator.addFault({ on: "confirm_intent", effect: "drop_reply", times: Infinity });
  shop.simulator.addFault({ on: "retrieve_intent", effect: "unavailable", times: Infinity });
  const { status, orderId } = (await book()).data;
  expect([status, chargesFor(slot).length]).toEqual(["pending", 1]);
  shop.simulator.clearFaults();
  await signUp(customer);
  expect((await book()).data).toMatchObject({ status: "succeeded", orderId });
  expect([(await sees()).isMine, chargesFor(slot).length]).toEqual([true, 1]);
});

test("goodwill keeps the slot, and a refund of its line or of all its money frees it", async () => {
  const slot = await shop.addSlot();
  for (const rest of [
    { lines: [{ productId: slot.id, quantity: 1 }], amount: 4000 },
    { amount: 4000 },
  ]) {
    const { book, sees } = await visitor(slot);
    const { paymentId } = (await book()).data;
    await refund(paymentId, { amount: 500 });
    expect((await sees()).isFree).toBe(false);
    expect((await refund(paymentId, rest)).data.status).toBe("succeeded");
    expect((await sees()).isFree).toBe(true);
  }
  expect(chargesFor(slot).map((it) => refundedOf(it))).toEqual([4500, 4500]);
});

test("a refund that Stripe may still refuse does not free the slot", async () => {
  const slot = await shop.addSlot();
  const { paymentId } = (await (await visitor(slot)).book()).data;
  const hold = shop.simulator.hold({ on: "create_refund", at: "before" });
  const refunding = refund(paymentId, { amount: 4500 });
  await hold.reached;
  expect((await (await visitor(slot)).book()).status).toBe(412);
  hold.release();
  await refunding;
  expect((await (await visitor(slot)).book()).status).toBe(200);
});

test("a slot with a product's id takes none of its stock, and gives no download", async () => {
  const slot = await shop.addSlot("field-guide");
  await shop.sql`update products set stock = 3, units_stocked = 3,
    download_url = 'https://example.com/guide' where id = ${slot.id}`;
  const { book, customer } = await visitor(slot);
  const { orderId } = (await book()).data;
  expect((await customer.query("orders.get", { orderId })).data.downloads).toEqual([]);
  expect(await shop.sql`select stock from products where id = ${slot.id}`).toEqual([{ stock: 3 }]);
});

test.each([
  [{ expectedTotal: 4400 }, 412, "The price has changed to $45.00"],
  [{ expectedCurrency: "eur" }, 412, "The price has changed"],
  [{ slotId: "gone" }, 412, "no longer offered"],
  [{ page: "//example.com" }, 400, "a path on this site"],
  [{ page: "/\\example.com" }, 400, "a path on this site"],
])("%j is refused before Stripe is called", async (changes, status, words) => {
  const slot = await shop.addSlot();
  const reply = await (await visitor(slot)).book(changes);
  expect([reply.status, reply.error.message]).toEqual([status, expect.stringContaining(words)]);
  expect(intentsFor(slot)).toEqual([]);
});

describe("another item", () => {
  async function sell(changes) {
    const item = { id: "class", name: "A class", price: 900, stock: null, ...changes };
    const { customer, input } = await visitor({ price: 900 });
    return customer.mutate("sellAny", { ...input, item });
  }

  test.each([
    [3, 3],
    [0, 0],
    [null, 5],
  ])("with a stock of %s sells %i of 5, and keeps their details", async (stock, sold) => {
    const item = { id: `class-${stock}`, name: `Class of ${stock}`, details: { level: "new" } };
    await inParallel(5, () => sell({ ...item, stock }));
    expect(chargesFor(item)).toHaveLength(sold);
    const holders = await shop.services.db.select().from(itemHolders(shop.services.db));
    expect(holders.filter((it) => it.itemId === item.id).map((it) => it.item.details)).toEqual(
      Array(sold).fill(item.details),
    );
  });

  test("that is malformed is never charged, and the cause is named", async () => {
    expect((await sell({ details: { note: "x".repeat(4000) } })).status).toBe(400);
    expect((await sell({ id: "10:00" })).status).toBe(500);
    expect((await sell({ price: 9.5 })).status).toBe(500);
    expect(shop.logs()).toMatch(/An item's id must be.*must be whole numbers/s);
    expect(intentsFor({ name: "A class" })).toEqual([]);
  });
});

test("the dashboard, the exports and the audit agree with Stripe", async () => {
  const slot = await shop.addSlot();
  await refund((await (await visitor(slot)).book()).data.paymentId, { amount: 700 });
  const [sales, refunded] = [sum(shop.simulator.charges()), sum(shop.simulator.refunds())];
  const net = sales - refunded;
  const figures = { sales, refunded, topUps: 0, chargedBack: 0 };
  expect((await staff.query("admin.stats", {})).data.totals).toMatchObject(figures);
  expect(await addUpExports(shop.services)).toEqual(
    exportsOf({ ...figures, netSales: net, netCard: net, netCredit: 0 }),
  );
  expect(JSON.stringify(await readExport(shop.services, "order-lines.csv"))).toContain(slot.name);
  expect(await shop.audit()).toEqual([]);
});

test.skipIf(!hasPostgres)(
  "after a lost commit, a retry gets its booking back, unless the slot has gone to another",
  async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const at = await startExampleShop({ postgresUrl: postgres.url });
    onTestFinished(at.close);
    const staff = await at.staff();
    const [kept, resold] = [await at.addSlot(), await at.addSlot()];
    const [lucky, unlucky, next] = await inParallel(3, (n) =>
      visitor(n ? resold : kept, undefined, at),
    );

    const copy = await postgres.copy();
    const [first, second] = [(await lucky.book()).data, (await unlucky.book()).data];
    await at.services.timeline.flushed();
    await copy.failOver();
    // Each pooled connection fails once.
    await vi.waitFor(() => inParallel(10, () => at.sql`select pg_sleep(0.01)`), 10_000);

    // Before anything has swept, so the key is not yet known as the guest's.
    await signUp(lucky.customer);
    expect((await lucky.book()).data).toEqual(first);
    expect((await next.book()).data.status).toBe("succeeded");
    expect(await lucky.sees()).toMatchObject({ isMine: true });
    expect((await (await visitor(kept, undefined, at)).book()).status).toBe(412);
    expect(chargesFor(kept, at)).toHaveLength(1);

    expect((await unlucky.book()).data.status).toBe("pending");
    expect((await staff.query("admin.attention")).text).toContain(resold.name);
    const { orderId } = second;
    await staff.mutate("admin.cancelOrder", { idempotencyKey: randomUUID(), orderId });
    expect(
      chargesFor(resold, at)
        .map((it) => refundedOf(it, at))
        .sort(),
    ).toEqual([0, 4500]);
    expect(await at.audit()).toEqual([]);
  },
);
