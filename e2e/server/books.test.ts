import { expect, onTestFailed, test } from "vitest";
import { figuresOf, moneyOf, toLines, unitsToShip } from "../books/model";
import { ORDER_STEPS } from "../books/order-steps";
import { REFUND_STEPS } from "../books/refund-steps";
import { createStage } from "../books/stage";
import { addUpExports, exportsOf, readExport, sumColumn } from "../support/exports";
import { backendForTest } from "../support/fixtures";

const FIRST_SEED = Number(process.env.TEST_BOOKS_SEED ?? 1);
const RUNS = Number(process.env.TEST_BOOKS_RUNS ?? 1);
/** A run goes on past this until it has played every kind of step. */
const MIN_STEPS = 100;

const STEPS = { ...ORDER_STEPS, ...REFUND_STEPS };
const seeds = Array.from({ length: RUNS }, (_, index) => FIRST_SEED + index);

test.each(seeds)(
  "the books agree after each random step (seed %i)",
  { timeout: 600_000 },
  async (seed) => {
    const env = { RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR: "1000" };
    const stage = await createStage(await backendForTest({ env }), seed);
    onTestFailed(() => console.error(stage.history.join("\n")));
    const deal = stage.random.deck(
      Object.fromEntries(Object.entries(STEPS).map(([name, [copies]]) => [name, copies])),
    );
    const unplayed = new Set(Object.keys(STEPS));

    for (let played = 0; played < MIN_STEPS || unplayed.size > 0; ) {
      const name = deal();
      stage.history.push(name);
      const order = await STEPS[name][1](stage);
      if (!order) continue;
      stage.history.push(`  on ${order.orderId}`);
      played++;
      unplayed.delete(name);
      await stage.simulator.webhooksSettled();
      await Promise.all([
        checkMoney(stage),
        checkWallets(stage),
        checkOrder(stage, order),
        checkGoods(stage),
        expect(stage.backend.audit()).resolves.toEqual([]),
      ]);
    }
  },
);

async function checkMoney({ backend, staff, model, simulator }) {
  const figures = figuresOf(model, simulator);
  const orders = model.orders.filter((it) => it.status === "paid" && !it.isTopUp).length;
  expect((await staff.query("admin.stats")).data.totals).toMatchObject({ ...figures, orders });
  expect(await addUpExports(backend.services)).toEqual(exportsOf(figures));
}

async function checkWallets({ staff, model }) {
  const balances = model.buyers.map((it) => it.balance);
  const wallets = await Promise.all(model.buyers.map((it) => it.customer.query("wallet.get")));
  expect(wallets.map((it) => it.data.balance)).toEqual(balances);
  const { holders } = (await staff.query("admin.creditHolders")).data;
  expect(holders.map((it) => it.balance)).toEqual(balances.filter(Boolean).sort((a, b) => b - a));
}

/** Its badge, its lines, and its own rows in the export of refunds. */
async function checkOrder({ backend, staff, simulator }, order) {
  const { orderId, status, units } = order;
  const { refunded, chargedBack } = moneyOf(order, simulator);
  const shown = (await staff.query("admin.order", { orderId })).data;
  expect(shown.order).toMatchObject({ status, refunded, chargedBack });
  for (const { productId, quantity, calledOff, shipped, returned } of shown.lines) {
    const count = (...places) =>
      units.filter((it) => it.product.id === productId && places.includes(it.place)).length;
    const owed = quantity - calledOff - shipped;
    expect({ owed, calledOff, shipped, returned }, productId).toEqual({
      ...{ owed: count("owed"), calledOff: count("calledOff") },
      ...{ shipped: count("shipped", "returned"), returned: count("returned") },
    });
  }
  const rows = await readExport(backend.services, "refunds.csv");
  const own = rows.filter((row) => row.order_id === orderId);
  expect(sumColumn(own, "card_amount") + sumColumn(own, "credit_amount")).toBe(refunded);
}

async function checkGoods({ staff, model }) {
  const { products } = (await staff.query("catalog.list")).data;
  for (const { id, stock } of model.products) {
    expect(products.find((it) => it.id === id).stock, id).toBe(stock);
  }
  const byProduct = (lines) => Object.fromEntries(lines.map((it) => [it.productId, it.quantity]));
  const { orders } = (await staff.query("admin.toShip")).data;
  expect(orders.map((it) => [it.id, byProduct(it.lines)])).toEqual(
    model.orders
      .filter((it) => unitsToShip(it).length > 0)
      .map((it) => [it.orderId, byProduct(toLines(unitsToShip(it)))]),
  );
}
