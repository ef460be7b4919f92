import { describe, expect, test } from "vitest";
import { hasPostgres } from "../support/database";
import { atCheckout, shopForTest } from "../support/fixtures";

/** Stops a payment at Stripe's door, on the way in or out. */
const atStripe = (on, at) => async (shop, start, crash) => {
  const call = shop.simulator.hold({ on, at });
  start();
  await call.reached;
  await crash();
  if (at === "after") call.release();
};

/** Stops a payment at a write, by locking its table once Stripe's call `after` has done its work. */
const atTable = (table, after) => async (shop, start, crash) => {
  const call = after && shop.simulator.hold({ on: after, at: "after" });
  if (call) start();
  await call?.reached;
  await shop.sql.begin(async (blocker) => {
    await blocker`lock table ${blocker(table)} in share mode`;
    call ? call.release() : start();
    const waiting =
      () => shop.sql`select pid from pg_locks where relation = ${table}::regclass and not granted
      and database = (select oid from pg_database where datname = current_database())`;
    await expect.poll(async () => (await waiting()).length).toBeGreaterThan(0);
    await crash();
    // PostgreSQL would otherwise finish the dead server's statement when the lock is lifted.
    for (const { pid } of await waiting())
      await shop.sql`select pg_terminate_backend(${pid}, 5000)`;
  });
};

const STEPS = [
  ["1, before the order is committed", atTable("order_lines")],
  ["2, before the create reaches Stripe", atStripe("create_intent", "before")],
  ["2, after Stripe has created the intent", atStripe("create_intent", "after")],
  ["3, while the intent's id is being stored", atTable("payments", "create_intent")],
  ["4, before the confirm reaches Stripe", atStripe("confirm_intent", "before")],
  ["4, just after Stripe has charged", atStripe("confirm_intent", "after")],
  ["5, halfway through settling", atTable("orders", "confirm_intent")],
  ["5, settled but with no answer stored", atTable("idempotency_keys", "confirm_intent")],
];

describe.skipIf(!hasPostgres)("kill -9", () => {
  async function crashAt(stop, env) {
    const shop = await shopForTest({ servers: 2, env });
    const [doomed, survivor] = shop.servers;
    const checkout = await atCheckout(shop, { productId: "numbered-print" });
    await stop(shop, () => void checkout.pay().catch(() => {}), doomed.kill);
    return { shop, ...checkout, survivor: { url: survivor.url }, killedAt: Date.now() };
  }

  async function expectOnePaidOrder({ shop, simulator, orders, survivor }) {
    expect(await orders(survivor)).toMatchObject([{ status: "paid" }]);
    expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
    expect([...(await shop.sql`select stock from products where stock is not null`)]).toEqual([
      { stock: 2 },
    ]);
  }

  test.each(STEPS)("at step %s: the retry ends with one charge", async (_, stop) => {
    const crashed = await crashAt(stop, { RECONCILER: "off", IDEMPOTENCY_LEASE_MS: "2000" });
    expect((await crashed.payUntilFinal(crashed.survivor)).data.status).toBe("succeeded");
    await expectOnePaidOrder(crashed);
    const takeovers = () =>
      crashed.shop.sql`select from timeline_entries where event->>'kind' = 'takeover'`;
    // Before step 1 has committed, there may be no payment yet to note it on.
    if (stop !== STEPS[0][1]) await expect.poll(takeovers).toHaveLength(1);
  });

  test("the server dies just after Stripe confirmed: a retrying customer has the receipt within 10 s", async () => {
    const crashed = await crashAt(atStripe("confirm_intent", "after"));
    await crashed.payUntilFinal(crashed.survivor);
    expect(Date.now() - crashed.killedAt).toBeLessThan(10_000);
    await expectOnePaidOrder(crashed);
  });

  test.each([STEPS[1], STEPS[5]])(
    "at step %s, with no retry and no webhook: the order is paid within 30 s",
    async (_, stop) => {
      const crashed = await crashAt(stop);
      const orders = () => crashed.orders(crashed.survivor);
      await expect.poll(orders, { timeout: 30_000 }).toMatchObject([{ status: "paid" }]);
      await expectOnePaidOrder(crashed);
    },
  );
});
