import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { atCheckout, backendForTest, inParallel } from "../support/fixtures";

const MINUTE = 60_000;

async function setUp() {
  const backend = await backendForTest();
  async function click() {
    const checkout = await atCheckout(backend, { productId: "numbered-print" });
    const { confirmationToken: _, ...order } = checkout.input;
    const headStart = (changes) =>
      checkout.customer.mutate("checkout.headStart", { ...order, ...changes });
    return { ...checkout, headStart };
  }
  async function reconcileAfter(ms) {
    await backend.passTime(ms);
    await backend.reconcile();
  }
  const statuses = () => backend.simulator.intents().map((it) => it.status);
  return { backend, click, reconcileAfter, statuses, ...(await click()) };
}

test("a head start holds nothing, and leaves Pay one call to Stripe", async () => {
  const { backend, simulator, customer, headStart, pay, orders, stock } = await setUp();
  const [{ data, text }] = await inParallel(3, () => headStart());
  expect(text).not.toContain("secret");
  expect([await orders(), await stock()]).toEqual([[], 3]);
  expect((await customer.query("cart.get")).data.payment).toBeNull();
  expect(JSON.stringify(await backend.sql`select * from head_starts`)).not.toContain("_secret_");

  const { paymentId, ...answer } = (await pay()).data;
  expect(answer).toMatchObject({ status: "succeeded", orderId: data.orderId });
  await headStart();
  expect(simulator.requests().map((it) => [it.endpoint, it.idempotencyKey])).toEqual([
    ["create_intent", `payment_${paymentId}`],
    ["confirm_intent", `payment_${paymentId}_confirm`],
  ]);
  expect(await backend.sql`select from head_starts`).toEqual([]);
});

test("a Pay that overtakes its head start uses the same intent, which is then left alone", async () => {
  const { simulator, headStart, payUntilFinal, reconcileAfter, statuses } = await setUp();
  const held = simulator.hold({ on: "create_intent", at: "after" });
  const started = headStart();
  await held.reached;
  expect((await payUntilFinal()).data.status).toBe("succeeded");
  held.release();
  await started;
  await reconcileAfter(16 * MINUTE);
  expect(statuses()).toEqual(["succeeded"]);
  expect(simulator.requests().filter((it) => it.endpoint === "cancel_intent")).toEqual([]);
});

test("unused intents are canceled after the resend window, also one whose reply was lost", async () => {
  const { backend, simulator, click, headStart, pay, reconcileAfter, statuses } = await setUp();
  await headStart();
  const mend = simulator.addFault({ on: "create_intent", effect: "drop_reply", times: Infinity });
  await (await click()).headStart();
  mend();

  await reconcileAfter(14 * MINUTE);
  expect(statuses()).toEqual(Array(2).fill("requires_payment_method"));
  await reconcileAfter(2 * MINUTE);
  expect(statuses()).toEqual(["canceled", "canceled"]);
  expect(await backend.sql`select from head_starts`).toEqual([]);
  expect((await pay()).status).toBe(402);
  expect([simulator.charges(), await backend.audit()]).toEqual([[], []]);
});

test("a Pay for another order than its head start's never confirms that intent", async () => {
  const { customer, simulator, headStart, pay, stock } = await setUp();
  await headStart();
  const cart = await customer.mutate("cart.setItem", { productId: "numbered-print", quantity: 2 });
  const expectedTotal = cart.data.total;
  expect((await pay({ expectedTotal })).error.data.reason).toBe("order_changed");
  expect(await stock()).toBe(3);
  await pay({ expectedTotal, idempotencyKey: randomUUID() });
  expect(simulator.charges()).toMatchObject([{ amount: expectedTotal }]);
});

test("no intent is made for an order that would be refused, another's cart, or past the allowance", async () => {
  const { simulator, click, input, headStart, pay } = await setUp();
  expect((await headStart({ expectedTotal: 50 })).error.data.reason).toBe("total_changed");
  expect((await (await click()).headStart({ cartId: input.cartId })).status).toBe(404);
  expect(simulator.intents()).toEqual([]);

  for (let count = 0; count < 55; count++) await headStart({ idempotencyKey: randomUUID() });
  expect(simulator.intents()).toHaveLength(50);
  expect((await pay()).data.status).toBe("succeeded");
});

test("the first click after the database has restarted does not lose its head start to the sweep", async () => {
  const { backend, headStart, pay, statuses } = await setUp();
  await backend.sql`update installation set swept_database = 'the one before'`;
  await headStart();
  expect((await pay()).data?.status).toBe("succeeded");
  expect(statuses()).toEqual(["succeeded"]);
});
