import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { consoleForTest, idsOf } from "../support/console";
import { hasPostgres } from "../support/database";
import { atCheckout, cards, inParallel } from "../support/fixtures";

const MINUTE = 60_000;
const PRINT = "numbered-print";

async function setUp() {
  const shop = await consoleForTest();
  return {
    ...shop,
    hold: (quantity) => shop.buy({ productId: PRINT, quantity, card: cards.challenge }),
    wanting: (quantity) => atCheckout(shop.backend, { productId: PRINT, quantity }),
    statuses: () => shop.simulator.intents().map((it) => it.status),
  };
}

test("after 5 minutes held units are on sale, and are canceled at Stripe for whoever pays", async () => {
  const { backend, hold, wanting, statuses } = await setUp();
  const holder = await hold(3);
  const { customer, input, pay, stock } = await wanting(2);
  const add = () =>
    customer.mutate("cart.setItem", { productId: PRINT, quantity: 2, requireStock: true });
  const shown = async () => [
    await stock(),
    (await add()).status,
    (await customer.query("cart.get")).data.lines[0].stock,
    (await customer.mutate("checkout.quote", { cartId: input.cartId })).data.lines[0].stock,
  ];

  await backend.passTime(4.5 * MINUTE);
  expect(await shown()).toEqual([0, 412, 0, 0]);
  expect((await pay({ idempotencyKey: "early" })).error.data.reason).toBe("out_of_stock");
  await backend.passTime(MINUTE);
  expect(await shown()).toEqual([3, 200, 3, 3]);
  expect((await pay({ idempotencyKey: "wrong", expectedTotal: 100 })).status).toBe(412);
  expect(statuses()).toEqual(["requires_action"]);

  expect((await pay()).data.status).toBe("succeeded");
  expect([statuses(), await stock()]).toEqual([["canceled", "succeeded"], 1]);
  const { status, error } = await holder.pay();
  expect([status, error.data.reason]).toEqual([402, "hold_released"]);
  const order = await holder.customer.query("orders.get", { orderId: holder.orderId });
  expect(order.data.failureMessage).toMatch(/another customer wanted.*not been charged/);
  expect(await backend.audit()).toEqual([]);
});

test("only the oldest holds that are needed end, and none for an order that cannot be filled", async () => {
  const { backend, hold, wanting, statuses } = await setUp();
  await hold(1);
  await hold(1);
  await backend.passTime(6 * MINUTE);
  await hold(1);
  expect((await (await wanting(3)).pay()).error.data.reason).toBe("out_of_stock");
  expect(statuses()).toEqual(Array(3).fill("requires_action"));
  await (await wanting(1)).pay();
  expect(statuses()).toEqual(["canceled", "requires_action", "requires_action", "succeeded"]);
});

test("a holder who has passed the challenge meanwhile keeps the goods", async () => {
  const { backend, simulator, hold, wanting, statuses } = await setUp();
  const holder = await hold(3);
  await backend.passTime(6 * MINUTE);
  simulator.completeChallenge(simulator.intents()[0].id, "pass");
  expect((await (await wanting(1)).pay()).error.data.reason).toBe("out_of_stock");
  expect([(await holder.pay()).data.status, statuses()]).toEqual(["succeeded", ["succeeded"]]);
});

test("until Stripe has canceled the hold, the buyer is told to retry and is not charged", async () => {
  const { backend, simulator, hold, wanting, statuses } = await setUp();
  await hold(3);
  await backend.passTime(6 * MINUTE);
  const { pay } = await wanting(1);
  const mend = simulator.addFault({ on: "cancel_intent", effect: "unavailable", times: 100 });
  expect([(await pay()).status, statuses()]).toEqual([503, ["requires_action"]]);
  mend();
  expect((await pay()).data.status).toBe("succeeded");
});

test("a payment under review is neither on sale, nor canceled, nor listed as a hold", async () => {
  const { backend, read, hold, wanting, statuses } = await setUp();
  await hold(3);
  await backend.sql`update payments set review_reason = 'mismatch'`;
  await backend.passTime(6 * MINUTE);
  const { pay, stock } = await wanting(1);
  expect([await stock(), (await pay()).error.data.reason]).toEqual([0, "out_of_stock"]);
  expect([statuses(), await read("holds")]).toEqual([["requires_action"], []]);
});

test.skipIf(!hasPostgres)("of 8 buyers racing for 3 stale holds, exactly 3 pay", async () => {
  const { backend, simulator, hold, wanting } = await setUp();
  const urls = [backend.url, (await backend.addInstance()).url];
  await inParallel(3, () => hold(1));
  await backend.passTime(6 * MINUTE);
  const buyers = await inParallel(8, () => wanting(1));
  const replies = await inParallel(8, (it) => buyers[it].payUntilFinal({ url: urls[it % 2] }));
  expect(replies.map((it) => it.data?.status ?? it.error.data.reason).sort()).toEqual([
    ...Array(5).fill("out_of_stock"),
    ...Array(3).fill("succeeded"),
  ]);
  expect([simulator.charges().length, await backend.audit()]).toEqual([3, []]);
});

test("a code's last use is held for 5 minutes too", async () => {
  const { backend, read, buy, statuses } = await setUp();
  await backend.sql`update discount_codes set use_limit = 1`;
  const changes = { discountCode: "WELCOME10", expectedTotal: 1710 };
  const holder = await buy({ card: cards.challenge, changes });
  expect(idsOf(await read("holds"))).toEqual([holder.orderId]);
  const { customer, input, pay } = await atCheckout(backend);
  const asked = { cartId: input.cartId, discountCode: "WELCOME10" };
  const problems = async () => (await customer.mutate("checkout.quote", asked)).data.problems;

  expect(await problems()).toEqual({ discountCode: "That code has been used up." });
  await backend.passTime(6 * MINUTE);
  expect(await problems()).toEqual({});
  expect((await pay(changes)).data.status).toBe("succeeded");
  expect([statuses(), await backend.audit()]).toEqual([["canceled", "succeeded"], []]);
});

test("staff see each hold, however new, and can end it", async () => {
  const { staff, read, buy, hold } = await setUp();
  await buy({ card: cards.challenge });
  const { orderId, stock } = await hold(3);
  expect(idsOf(await read("holds"))).toEqual([orderId]);
  await staff.mutate("admin.cancelOrder", { idempotencyKey: randomUUID(), orderId });
  expect([await read("holds"), await stock()]).toEqual([[], 3]);
});
