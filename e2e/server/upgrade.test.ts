import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { FIGURES } from "@/lib/books";
import { exportCsv } from "@/server/books/exports";
import { readStats } from "@/server/books/stats";
import { connect } from "@/server/db/client";
import { migrate } from "@/server/db/migrate";
import { signIn } from "../support/accounts";
import { WEBHOOK_PATH } from "../support/backend";
import { idsOf } from "../support/console";
import { createDatabase, hasPostgres } from "../support/database";
import { MUG, orderGoods } from "../support/goods";
import { migrateUpTo, SCHEMA_OF_0_3_0 } from "../support/old-schema";
import { day, requests, tables, upgradedBackend } from "./written-by-0.3.0/restore";

/** In cents, added up by hand from the fixture's orders, refunds, disputes and wallet entries. */
const BOOKS = {
  sales: 78_060,
  topUps: 5000 + 2000 + 1100 + 3000 + 700,
  refunded: 500 + (300 + 200) + 2520 + 2 * 2800 + 5300 + 3400 + 1900 + 3100 + 5600 + 1000,
  chargedBack: 3000 + 3400 + 3400,
  // Less the refunds and chargebacks of purchases.
  netSales: 78_060 - 28_920 - 6800,
  // The simulator's charges, less its succeeded refunds and its lost or open disputes.
  netCard: 88_860 - 28_220 - 9800,
  // The wallet's balance, and what the pending payment holds.
  netCredit: 8100 + 400,
};

/** Each line's units: ordered, called off, shipped and returned. */
const UNITS = {
  shipped: [
    [2, 0, 2, 0],
    [1, 0, 0, 0],
  ],
  goodwill: [[2, 0, 0, 0]],
  restocked: [[3, 1, 0, 0]],
  restockedAroundShipping: [[3, 1, 2, 1]],
  refunded: [
    [1, 1, 0, 0],
    [1, 1, 0, 0],
  ],
  refundedAfterShipping: [[1, 0, 1, 1]],
  refundedAtStripe: [[1, 1, 0, 0]],
  halfFailedHalf: [[2, 0, 0, 0]],
  fullRefundFailed: [[1, 1, 0, 0]],
  firstOfTwoFailed: [[3, 3, 0, 0]],
  splitCardFailed: [[1, 1, 0, 0]],
  disputeLost: [[1, 0, 0, 0]],
  pendingRefund: [[2, 1, 0, 0]],
};

const { orders } = requests;
const nameOf = (id) => Object.keys(orders).find((name) => orders[name].orderId === id) ?? id;

async function upgrade(postgresUrl?: string) {
  const backend = await upgradedBackend(postgresUrl);
  const staff = await signIn(backend.customer(), "staff@example.com");
  const read = async (name, input?) => (await staff.query(`admin.${name}`, input)).data;
  return {
    ...{ backend, simulator: backend.simulator, staff, read },
    account: await signIn(backend.customer(), "account@example.com"),
    stock: async () => (await backend.sql`select stock from products where id = ${MUG}`)[0].stock,
    toPack: async () =>
      Object.fromEntries(
        (await read("toShip")).orders.map((it) => [nameOf(it.id), it.lines[0].quantity]),
      ),
    refund: (paymentId, input) =>
      staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, ...input }),
    /** The sum of one of an export's columns, in cents. */
    async column(file, name) {
      const text = await (await exportCsv(backend.services, file)).text();
      const [header, ...rows] = text
        .replace(/"[^"]*"/g, (cell) => cell.replace(/[",]/g, ""))
        .trim()
        .split("\r\n")
        .map((row) => row.split(","));
      return rows.reduce(
        (sum, row) => sum + Math.round(100 * Number(row[header.indexOf(name)])),
        0,
      );
    },
  };
}

const ENGINES = [
  { engine: "the embedded database", url: "" },
  ...(hasPostgres ? [{ engine: "PostgreSQL", url: undefined }] : []),
];

describe.each(ENGINES)("a shop written by 0.3.0, on $engine,", ({ url }) => {
  test("opens whole, with the right figures and units", async () => {
    const { backend, account, read, toPack, column } = await upgrade(url);
    for (const [name, rows] of tables) {
      const table = sql.identifier(name);
      const lost = await backend.sql`
        select old from json_populate_recordset(null::${table}, ${JSON.stringify(rows)}::text::json) as old
        where not exists (select from ${table} as kept where to_jsonb(kept) @> jsonb_strip_nulls(to_jsonb(old)))`;
      expect(lost, name).toEqual([]);
    }

    expect((await read("stats", { from: day, to: day })).totals).toMatchObject({
      orders: 16,
      ...BOOKS,
    });
    for (const [figure, cents] of Object.entries(BOOKS)) {
      expect(await column("movements.csv", FIGURES[figure].column), figure).toBe(cents);
      expect(await column("payments.csv", FIGURES[figure].column), figure).toBe(cents);
    }
    expect(await column("order-lines.csv", "sales")).toBe(BOOKS.sales);
    expect(await column("refunds.csv", "refunded")).toBe(BOOKS.refunded);
    expect((await account.query("wallet.get")).data.balance).toBe(8100);
    expect((await read("creditHolders")).holders).toMatchObject([{ balance: 8100 }]);

    for (const [name, units] of Object.entries(UNITS)) {
      const { lines } = await read("order", orders[name]);
      const found = lines.map((it) => [it.quantity, it.calledOff, it.shipped, it.returned]);
      expect(found, name).toEqual(units);
    }
    expect(await toPack()).toEqual({
      goodwill: 2,
      restocked: 2,
      halfFailedHalf: 2,
      disputeWon: 1,
      pendingRefund: 1,
    });
    expect((await read("order", orders.restockedAroundShipping)).parcels).toMatchObject([
      { lines: [{ productId: MUG, quantity: 2 }] },
    ]);
    const downloads = async (name) =>
      (await account.query("orders.get", orders[name])).data.downloads;
    expect(await downloads("shipped")).toMatchObject([{ productId: "field-guide" }]);
    expect(await downloads("refunded")).toEqual([]);
    const found = await read("search", { query: "Shipped Recipient" });
    expect(idsOf(found.orders)).toEqual([orders.shipped.orderId]);
    expect(await backend.audit()).toEqual([]);
  });

  test("replays its answers, and finishes its pending payment and refund", async () => {
    const shop = await upgrade(url);
    const { backend, simulator, account, read, toPack, stock } = shop;
    for (const { who, path, input, status, text } of requests.answers) {
      const reply = await shop[who].mutate(path, input);
      expect([reply.status, reply.text]).toEqual([status, text]);
    }
    expect(simulator.requests()).toEqual([]);

    const charges = simulator.charges().length;
    const challenged = simulator.intents().find((it) => it.status === "requires_action");
    simulator.completeChallenge(challenged.id, "pass");
    const paid = await account.mutate("checkout.pay", requests.pendingPaymentInput);
    expect(paid.data).toEqual({ ...orders.pendingPayment, status: "succeeded", method: "card" });
    expect(simulator.charges().slice(charges)).toMatchObject([{ amount: 3000 }]);

    simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
    simulator.settleRefund(
      simulator.refunds().find((it) => it.status === "pending").id,
      "succeeded",
    );
    await simulator.webhooksSettled();
    expect(await stock()).toBe(81);
    expect(await toPack()).toMatchObject({ pendingPayment: 1, pendingRefund: 1 });
    expect((await read("stats")).totals).toMatchObject({
      sales: BOOKS.sales + 3400,
      refunded: BOOKS.refunded + 2800,
      netCredit: 8100,
    });
    expect(await backend.audit()).toEqual([]);
  });
});

test("a client that sends no digest and no lines pays, refunds, restocks and ships", async () => {
  const { backend, staff, refund, toPack, stock } = await upgrade();
  const bought = await orderGoods(backend, { [MUG]: 3 });
  const restock = [{ productId: MUG, quantity: 1 }];
  for (const { orderId, paymentId } of [bought, orders.goodwill]) {
    const before = await stock();
    expect((await refund(paymentId, { amount: 2800, restock })).data.status).toBe("succeeded");
    expect(await stock()).toBe(before + 1);
    const { shippedAt } = (await staff.mutate("admin.markShipped", { orderId })).data;
    expect(Date.parse(shippedAt)).toBeGreaterThan(0);
  }
  expect(bought.refundsAtStripe()).toMatchObject([{ amount: 2800 }]);
  expect(await bought.read()).toMatchObject({ lines: [{ calledOff: 1, shipped: 2 }] });

  await refund(orders.halfFailedHalf.paymentId, { amount: 3100 });
  expect(await toPack()).toEqual({ restocked: 2, disputeWon: 1, pendingRefund: 1 });
  expect(await backend.audit()).toEqual([]);
});

test("an old order's units are refunded for what is left of their line", async () => {
  const { backend, simulator, refund, read } = await upgrade();
  const mugs = (quantity) => ({ lines: [{ productId: MUG, quantity }] });
  expect((await refund(orders.restocked.paymentId, mugs(3))).error.data.reason).toBe(
    "over_refundable_units",
  );
  await refund(orders.restocked.paymentId, mugs(2));
  await refund(orders.firstOfTwoFailed.paymentId, mugs(1));
  expect(simulator.refunds().slice(-2)).toMatchObject([{ amount: 5040 }, { amount: 2800 }]);
  expect((await read("order", orders.restocked)).order).toMatchObject({
    total: 7560,
    refunded: 7560,
  });
  expect(await backend.audit()).toEqual([]);
});

async function databaseAsOf(tag: string) {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  await migrateUpTo(url, tag);
  const { db, close } = connect(url, { poolSize: 1 });
  onTestFinished(close);
  return { db, url };
}

test("orders and replays from before the daily totals are counted, by day and currency", async () => {
  const { db } = await databaseAsOf("0001_triggers-and-settings");
  await db.execute(sql`
    with customer as (insert into customers (first_user_id) values ('old') returning id), made as (
      insert into orders (id, customer_id, currency, total, created_at, status, kind, subtotal, email, requires_shipping, locale)
      select gen_random_uuid(), id, old.*, 'paid', 'purchase', 0, 'old@example.com', false, 'en-US' from customer, (values
        ('usd', 1000, now() - interval '3 days'), ('usd', 2000, now()), ('eur', 4, now()), ('usd', 8, now() - interval '40 days')
      ) as old returning *
    )
    insert into payments (id, order_id, customer_id, status, amount, currency, mode, stripe_params, client_hash, settled_at)
    select gen_random_uuid(), id, customer_id, 'succeeded', total, currency, 'simulated', '{}', '', created_at from made`);
  await db.execute(sql`insert into timeline_entries
    select gen_random_uuid(), gen_random_uuid(), now(), jsonb_build_object('kind', kind)
    from unnest(array['attempt', 'replay', 'replay']) as kind`);

  await migrate(db);
  expect(await readStats(db)).toMatchObject({
    totals: { orders: 2, sales: 3000, duplicates: 2 },
    otherCurrencies: [{ currency: "eur", totals: { sales: 4 } }],
  });
});

test.skipIf(!hasPostgres).each([
  ["editing a cart", "0001_triggers-and-settings", "carts", "payment_keys"],
  ["reading an order", SCHEMA_OF_0_3_0, "orders", "payments"],
])("a migration does not deadlock with a server that is %s", async (_, tag, first, second) => {
  const { db, url } = await databaseAsOf(tag);
  const running = connect(url, { poolSize: 1 });
  onTestFinished(running.close);
  let migrated;
  await running.db.transaction(async (tx) => {
    await tx.execute(sql`select from ${sql.identifier(first)} for update`);
    migrated = migrate(db);
    const waiters = sql`select from pg_locks where relation = ${first}::regclass and not granted`;
    await expect.poll(async () => (await tx.execute(waiters)).length).toBeGreaterThan(0);
    await tx.execute(sql`select from ${sql.identifier(second)}`);
  });
  await migrated;
});
