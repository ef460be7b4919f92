import { expect, test } from "vitest";
import { hasPostgres } from "../support/database";
import { cleanEnvironment } from "../support/environment";
import {
  atCheckout,
  cards,
  chargeBehindTheShop,
  checkoutForTest,
  inParallel,
} from "../support/fixtures";
import { startProcess } from "../support/processes";

/** A shop with a paid order, a declined one, an open challenge and another app's charge. */
async function setUp() {
  const checkout = await checkoutForTest({ productId: "numbered-print" });
  const { backend, simulator } = checkout;
  const { orderId } = (await checkout.pay()).data;
  for (const card of [cards.declined, cards.challenge]) {
    await (await atCheckout(backend, { productId: "numbered-print", card })).pay();
  }
  await chargeBehindTheShop(simulator, { installation_id: "another shop" });
  return { ...checkout, orderId, sql: backend.sql };
}

test.each([
  [[], () => {}],
  [
    ["charge_without_paid_order"],
    ({ simulator }) => simulator.completeChallenge(simulator.intents()[2].id, "pass"),
  ],
  [
    ["charge_without_paid_order"],
    ({ simulator }) => chargeBehindTheShop(simulator, simulator.intents()[1].metadata),
  ],
  [
    ["two_charges_for_a_cart"],
    ({ simulator }) => chargeBehindTheShop(simulator, simulator.intents()[0].metadata),
  ],
  [
    ["paid_order_without_charge", "books_disagree_with_order"],
    ({ sql }) => sql`with paid as (update orders set status = 'paid' where status = 'pending')
      update payments set status = 'succeeded', settled_at = now() where status = 'pending'`,
  ],
  [
    ["wrong_amount", "order_disagrees_with_payment", "books_disagree_with_order"],
    ({ sql }) => sql`update payments set amount = 4400 where status = 'succeeded'`,
  ],
  [
    ["order_disagrees_with_lines"],
    ({ sql, orderId }) => sql`update order_lines set unit_price = 1 where order_id = ${orderId}`,
  ],
  [["wrong_stock"], ({ sql }) => sql`update products set stock = stock + 1`],
  [
    ["books_disagree_with_order"],
    ({ sql }) => sql`insert into movements (order_id, source_id, kind, currency, card, credit)
      select order_id, 'forged', 'refund', currency, -100, 0 from movements`,
  ],
  [
    ["books_disagree_with_order", "books_disagree_with_wallet"],
    ({ sql }) => sql`insert into movements (order_id, source_id, kind, currency, card, credit)
      select order_id, 'forged', 'refund', currency, 0, 100 from movements`,
  ],
  [
    ["books_disagree_with_order", "wrong_charged_back_total"],
    ({ sql, orderId }) => sql`update orders set charged_back = 100 where id = ${orderId}`,
  ],
  [
    ["dashboard_disagrees_with_books"],
    ({ sql }) => sql`update daily_totals set card = card + 1 where kind = 'sale'`,
  ],
  [
    ["wrong_units"],
    ({
      sql,
      orderId,
    }) => sql`with listed as (update orders set units_to_ship = 0 where id = ${orderId})
      update order_lines set called_off = quantity where order_id = ${orderId}`,
  ],
  [
    ["wrong_units"],
    ({ sql, orderId }) => sql`insert into parcels (id, order_id, lines)
      values (gen_random_uuid(), ${orderId}, '[{"productId": "numbered-print", "quantity": 1}]')`,
  ],
  [
    ["wrong_units_to_ship"],
    ({ sql, orderId }) => sql`update orders set units_to_ship = 5 where id = ${orderId}`,
  ],
  [
    ["wrong_listed_balance"],
    ({ sql, orderId }) => sql`insert into wallet_balances (customer_id, currency, balance)
      select customer_id, currency, 100 from orders where id = ${orderId}`,
  ],
])("finds %j (case %#)", async (kinds, damage) => {
  const shop = await setUp();
  await damage(shop);
  // The audit waits for the reconciler's next turn, and none runs here.
  await shop.backend.passTime(60_000);
  expect((await shop.backend.audit()).map((it) => it.kind)).toEqual(kinds);
});

test("a charge with no row is a difference until all of it has been refunded", async () => {
  const { backend, simulator } = await setUp();
  const { stripe, installationId } = backend.services;
  const stray = await chargeBehindTheShop(simulator, { installation_id: installationId });
  await stripe.createRefund("part", stray.id, stray.amount - 100);
  expect(await backend.audit()).toMatchObject([{ subject: stray.id }]);
  await stripe.createRefund("rest", stray.id, 100);
  expect(await backend.audit()).toEqual([]);
});

test("reads every page through Stripe's hiccups, and finds the one charge that is missing", async () => {
  const { backend, simulator, sql, orderId, calls } = await setUp();
  await inParallel(4, async () => {
    const { customer, pay } = await atCheckout(backend);
    for (let count = 0; count < 30; count++) await pay(await customer.prepareCheckout(simulator));
  });
  await sql`update payments set intent_id = 'pi_nowhere' where order_id = ${orderId}`;
  simulator.addFault({ on: "list_intents", effect: "rate_limit" });
  const found = await backend.audit();
  expect(found.filter((it) => it.kind === "paid_order_without_charge")).toMatchObject([
    { subject: orderId },
  ]);
  expect(calls("list_intents")).toHaveLength(3);
  expect(calls("retrieve_intent").length).toBeLessThan(5);
});

test.skipIf(!hasPostgres)("the command exits 0 only after a whole, clean audit", async () => {
  const { backend, simulator, sql } = await setUp();
  async function run() {
    const env = cleanEnvironment({
      DATABASE_URL: backend.services.config.databaseUrl,
      STRIPE_SECRET_KEY: simulator.secretKey,
      STRIPE_API_URL: simulator.url,
    });
    const command = startProcess("npm", ["run", "--silent", "audit"], { env });
    return `${await command.exited} ${command.logs()}`;
  }
  expect(await run()).toMatch(/^0 .*0 differences/s);
  await sql`update installation set mode = 'live'`;
  expect(await run()).toMatch(/^1 .*has live payments/s);
  await sql`update installation set mode = 'simulated'`;
  simulator.addFault({ on: "list_intents", effect: "unauthorized" });
  expect(await run()).toMatch(/^1 .*The audit is incomplete/s);
  await sql`update products set stock = 0 where stock > 0`;
  expect(await run()).toMatch(/^1 .*wrong_stock: numbered-print has 0 in stock.*1 difference\./s);
});

test("a challenge that was just passed is no difference while the reconciler has yet to look", async () => {
  const { backend, simulator } = await setUp();
  simulator.completeChallenge(simulator.intents()[2].id, "pass");
  const page = simulator.hold({ on: "list_intents", at: "after" });
  const found = backend.audit();
  await page.reached;
  page.release();
  await backend.passTime(60_000);
  await backend.reconcile();
  expect(await found).toEqual([]);
});
