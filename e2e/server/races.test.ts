import { describe, expect, test } from "vitest";
import { hasPostgres } from "../support/database";
import { atCheckout, inParallel, paymentCalls, shopForTest } from "../support/fixtures";

describe.skipIf(!hasPostgres)("two server processes on one PostgreSQL", () => {
  async function setUp(env = {}) {
    const shop = await shopForTest({ servers: 2, env, simulator: { latencyMs: 100 } });
    const either = (index) => ({ url: shop.servers[index % 2].url });
    return { shop, either, ...(await atCheckout(shop)) };
  }

  test("50 identical requests: 1 charge, 1 order, 50 identical receipts", async () => {
    const { simulator, pay, either, orders } = await setUp({ IDEMPOTENCY_WAIT_MS: "14000" });
    const replies = await inParallel(50, (index) => pay({}, either(index)));
    expect(replies[0].data.status).toBe("succeeded");
    expect(replies.map((it) => [it.status, it.text])).toEqual(
      Array(50).fill([200, replies[0].text]),
    );
    expect(replies.filter((it) => !it.headers.has("idempotent-replayed"))).toHaveLength(1);
    expect(simulator.charges()).toHaveLength(1);
    expect(paymentCalls(simulator)).toHaveLength(2);
    expect(await orders()).toMatchObject([{ status: "paid" }]);
  });

  test("50 different keys and cards on one cart: 1 charge", async () => {
    const { simulator, pay, either, orders } = await setUp();
    const replies = await inParallel(50, (index) =>
      pay(
        { idempotencyKey: `tab-${index}`, confirmationToken: simulator.createToken() },
        either(index),
      ),
    );
    const [order, ...others] = await orders();
    expect([order.status, others]).toEqual(["paid", []]);
    expect(replies.map((it) => it.data.orderId)).toEqual(Array(50).fill(order.id));
    expect(simulator.charges()).toHaveLength(1);
  });

  test("50 buyers for the last 3 items: 3 charges, 47 refusals, and no refunds", async () => {
    const { shop, simulator, either } = await setUp();
    const buyers = await inParallel(50, () => atCheckout(shop, { productId: "numbered-print" }));
    const replies = await Promise.all(buyers.map((buyer, index) => buyer.pay({}, either(index))));
    expect(replies.filter((it) => /^There is not enough of/.test(it.error?.message))).toHaveLength(
      47,
    );
    expect([simulator.intents().length, simulator.charges().length]).toEqual([3, 3]);
    expect([await buyers[0].stock(), simulator.refunds()]).toEqual([0, []]);
  });

  test("50 buyers with one single-use code: 1 charge, 49 refusals, and no refunds", async () => {
    const { shop, simulator, either } = await setUp();
    await shop.sql`update discount_codes set use_limit = 1`;
    const buyers = await inParallel(50, () => atCheckout(shop));
    const withCode = { discountCode: "WELCOME10", expectedTotal: 1710 };
    const replies = await Promise.all(
      buyers.map((buyer, index) => buyer.pay(withCode, either(index))),
    );
    expect(
      replies.filter((it) => /^That code has been used up/.test(it.error?.message)),
    ).toHaveLength(49);
    expect([
      simulator.intents().map((it) => it.amount),
      simulator.charges().length,
      simulator.refunds(),
    ]).toEqual([[1710], 1, []]);
  });

  test("an edit that races with Pay never changes what the charge buys", async () => {
    const { shop, simulator, either } = await setUp();
    const outcomes = await inParallel(20, async (index) => {
      const { customer, input, pay } = await atCheckout(shop);
      const edit = { productId: "field-guide", quantity: 2 };
      const [paid, edited] = await Promise.all([
        pay({}, either(index)),
        customer.mutate("cart.setItem", edit, either(index + 1)),
      ]);
      const isPaid = edited.data?.id !== input.cartId;
      expect(paid.status).toBe(isPaid ? 200 : 412);
      return isPaid;
    });
    expect(simulator.charges().map((it) => it.amount)).toEqual(
      outcomes.filter(Boolean).map(() => 1900),
    );
  });

  test.each([
    ["create_intent", "before"],
    ["create_intent", "after"],
    ["confirm_intent", "before"],
    ["confirm_intent", "after"],
  ])(
    "an owner paused at %s (%s the work) wakes after a takeover, and changes nothing",
    async (on, at) => {
      const { shop, simulator, pay, payUntilFinal, either, orders } = await setUp({
        IDEMPOTENCY_LEASE_MS: "1500",
      });
      const call = simulator.hold({ on, at });
      const stale = pay({}, either(0));
      await call.reached;
      shop.servers[0].pause();
      const receipt = await payUntilFinal(either(1));
      expect(receipt.data.status).toBe("succeeded");

      call.release();
      shop.servers[0].resume();
      expect((await stale).text).toBe(receipt.text);
      expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
      expect(await orders()).toMatchObject([{ status: "paid" }]);
    },
  );

  test("a server paused inside a transaction does not keep its locks", async () => {
    const { shop, simulator, pay, payUntilFinal, either } = await setUp({
      IDEMPOTENCY_LEASE_MS: "3000",
    });
    let stale;
    await shop.sql.begin(async (blocker) => {
      await blocker`lock table order_lines`;
      stale = pay({}, either(0));
      await expect
        .poll(
          () =>
            shop.sql`select from pg_locks where relation = 'order_lines'::regclass and not granted`,
        )
        .toHaveLength(1);
      shop.servers[0].pause();
    });
    const receipt = await payUntilFinal(either(1));
    shop.servers[0].resume();
    expect((await stale).text).toBe(receipt.text);
    expect(simulator.charges()).toHaveLength(1);
  });
});
