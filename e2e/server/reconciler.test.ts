import { expect, test } from "vitest";
import { readTimeline } from "@/server/payments/timeline";
import { signUp } from "../support/accounts";
import {
  atCheckout,
  backendForTest,
  cards,
  checkoutForTest,
  inParallel,
} from "../support/fixtures";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const CHALLENGED_PRINT = { productId: "numbered-print", card: cards.challenge };
const breakStripe = (simulator, on = "*") =>
  simulator.addFault({ on, effect: "unavailable", times: Infinity });

async function reconcileAfter(backend, ms) {
  await backend.passTime(ms);
  await backend.reconcile();
}

test("the reconciler first looks one lease after the click, and then finishes the payment", async () => {
  const backend = await backendForTest({ env: { IDEMPOTENCY_LEASE_MS: "60000" } });
  const { simulator, pay, orders } = await atCheckout(backend);
  const mend = breakStripe(simulator);
  await pay();
  mend();
  await backend.reconcile();
  expect(simulator.intents()).toEqual([]);
  await reconcileAfter(backend, MINUTE);
  expect(await orders()).toMatchObject([{ status: "paid" }]);
  expect(simulator.charges()).toHaveLength(1);
});

test.each(["create_intent", "confirm_intent"])(
  "a payment stuck at %s for 15 minutes is canceled, not charged late",
  async (on) => {
    const { backend, simulator, pay, stock } = await checkoutForTest({
      productId: "numbered-print",
    });
    const mend = breakStripe(simulator, on);
    await pay();
    mend();
    await reconcileAfter(backend, 16 * MINUTE);
    expect([await stock(), (await pay()).error.data.reason]).toEqual([3, "expired"]);
    expect(simulator.intents().filter((it) => it.status !== "canceled")).toEqual([]);
  },
);

test("an abandoned challenge is canceled at Stripe first, and only then is its stock freed", async () => {
  const { backend, simulator, pay, orders } = await checkoutForTest(CHALLENGED_PRINT);
  // The catalog would count a hold of this age as on sale.
  const stock = async () =>
    (await backend.sql`select stock from products where id = ${CHALLENGED_PRINT.productId}`)[0]
      .stock;
  await pay();
  await reconcileAfter(backend, 29 * MINUTE);
  expect(simulator.intents()).toMatchObject([{ status: "requires_action" }]);
  const mend = breakStripe(simulator, "cancel_intent");
  await reconcileAfter(backend, 2 * MINUTE);
  expect([await stock(), await orders()]).toMatchObject([2, [{ status: "pending" }]]);
  mend();
  await reconcileAfter(backend, MINUTE);
  expect([await stock(), await orders()]).toMatchObject([3, [{ status: "canceled" }]]);
  expect(() => simulator.completeChallenge(simulator.intents()[0].id, "pass")).toThrow();
});

test("a challenge outlasts the stock hold, then succeeds ahead of the cancel: the order is paid", async () => {
  const { backend, simulator, pay, orders, stock } = await checkoutForTest(CHALLENGED_PRINT);
  await pay();
  const cancel = simulator.hold({ on: "cancel_intent", at: "before" });
  const pass = reconcileAfter(backend, 31 * MINUTE);
  await cancel.reached;
  simulator.completeChallenge(simulator.intents()[0].id, "pass");
  cancel.release();
  await pass;
  expect([await stock(), await orders()]).toMatchObject([2, [{ status: "paid" }]]);
});

test("a retry 25 hours later, when Stripe has forgotten the keys: still one charge", async () => {
  const { backend, simulator, pay } = await checkoutForTest();
  simulator.addFault({ on: "confirm_intent", effect: "drop_reply", times: Infinity });
  breakStripe(simulator, "retrieve_intent");
  expect((await pay()).data.status).toBe("pending");
  simulator.clearFaults();
  await backend.passTime(25 * HOUR);
  expect((await pay()).data.status).toBe("succeeded");
  expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
});

test("keys are pruned after 7 days and events after 35, and a retry then is still one charge", async () => {
  const { backend, simulator, pay } = await checkoutForTest();
  const receipt = await pay();
  await backend.reconcile();
  await backend.sql`insert into idempotency_keys (scope, key, fingerprint, lease_expires_at)
    select gen_random_uuid(), 'filler', '', now() from generate_series(1, 2500)`;
  const left = async () => [
    (await backend.sql`select from idempotency_keys`).length,
    (await backend.sql`select from stripe_events`).length,
  ];
  await reconcileAfter(backend, (7 * 24 - 1) * HOUR);
  expect(await left()).toEqual([2501, 1]);
  await reconcileAfter(backend, 2 * HOUR);
  expect(await left()).toEqual([0, 1]);
  expect((await pay()).text).toBe(receipt.text);
  expect(simulator.charges()).toHaveLength(1);
  // Stripe lists no event that old, but the simulator does.
  breakStripe(simulator, "list_events");
  await reconcileAfter(backend, 29 * 24 * HOUR);
  expect(await left()).toEqual([0, 0]);
});

test("a guest is pruned once the session has ended, unless an order or a key is theirs", async () => {
  const backend = await backendForTest();
  const [buyer, declined, abandoner, leaver, member, returner] = await inParallel(6, (index) =>
    atCheckout(backend, { card: index === 1 ? cards.declined : undefined }),
  );
  await Promise.all([buyer.pay(), declined.pay(), abandoner.abandon(), signUp(member.customer)]);
  // More than a batch, who never got as far as a cart.
  await backend.sql`insert into users (id, name, email, is_anonymous)
    select md5(n::text), '', n::text, true from generate_series(1, 1200) as n`;
  const cartIds = async () => (await backend.sql`select id from carts`).map(({ id }) => id).sort();
  const cartsOf = (...guests) => guests.map(({ input }) => input.cartId).sort();

  await backend.passTime(89 * 24 * HOUR);
  await returner.customer.query("cart.get");
  await backend.reconcile();
  expect(await cartIds()).toEqual(cartsOf(buyer, declined, abandoner, leaver, member, returner));

  await reconcileAfter(backend, 2 * 24 * HOUR);
  expect(await cartIds()).toEqual(cartsOf(buyer, declined, abandoner, member, returner));
  expect(await backend.sql`select from users`).toHaveLength(5);
  expect(await backend.sql`select from sessions`).toHaveLength(1);
  expect((await returner.customer.query("cart.get")).data.id).toBe(returner.input.cartId);
});

test("Stripe is down for five minutes: customers see the truth, and the backlog drains within its limit", async () => {
  const backend = await backendForTest();
  const { simulator } = backend;
  const mend = breakStripe(simulator);
  const customers = await inParallel(40, () => atCheckout(backend));
  const statuses = () => Promise.all(customers.map(async ({ pay }) => (await pay()).data.status));
  expect(await statuses()).toEqual(Array(40).fill("pending"));
  await reconcileAfter(backend, 4 * MINUTE);
  expect(await statuses()).toEqual(Array(40).fill("pending"));

  mend();
  // The limit for one endpoint. The whole backlog at once would pass it.
  simulator.setRateLimit(25);
  await reconcileAfter(backend, MINUTE);
  expect(simulator.charges()).toHaveLength(40);
  expect(simulator.requests().filter((it) => it.status === 429)).toEqual([]);
  expect(await statuses()).toEqual(Array(40).fill("succeeded"));
});

test("rows that always fail or hang do not hold up the others", async () => {
  const backend = await backendForTest({ env: { RECONCILER_PAYMENTS_PER_SECOND: "1" } });
  const { simulator } = backend;
  const mend = breakStripe(simulator);
  const [hanging, poisoned, healthy] = await inParallel(3, () => atCheckout(backend));
  await hanging.pay();
  const { paymentId } = (await poisoned.pay()).data;
  await healthy.pay();
  mend();
  await backend.sql`update payments set stripe_params = 'null' where id = ${paymentId}`;

  const stuck = simulator.hold({ on: "create_intent", at: "before" });
  const pass = reconcileAfter(backend, MINUTE);
  await expect.poll(healthy.orders).toMatchObject([{ status: "paid" }]);
  expect(backend.logs()).toContain("The reconciler failed on a row");
  stuck.release();
  await pass;
});

test("a timeline stops growing under endless retries, and still takes the outcome", async () => {
  const { backend } = await checkoutForTest();
  const { db, timeline } = backend.services;
  const paymentId = crypto.randomUUID();
  for (let count = 0; count < 1_000; count++)
    timeline.record(paymentId, { kind: "attempt", key: "k" });
  await timeline.flushed();
  timeline.record(paymentId, { kind: "attempt", key: "k" });
  timeline.record(paymentId, { kind: "settled", outcome: "failed" });
  await timeline.flushed();
  expect((await readTimeline(db, paymentId)).slice(999).map((it) => it.event.kind)).toEqual([
    "attempt",
    "settled",
  ]);
});

test("the timeline has each attempt, replay, Stripe call and event, and cannot be changed", async () => {
  const { backend, simulator, pay, input } = await checkoutForTest();
  simulator.addFault({ on: "confirm_intent", effect: "stored_500_after_work" });
  const { paymentId } = (await pay()).data;
  await pay();
  await backend.reconcile();
  await backend.services.timeline.flushed();

  const [create, confirm, retrieve] = simulator.requests().map((it) => it.requestId);
  const entries = await readTimeline(backend.services.db, paymentId);
  expect(entries.map((it) => it.event)).toMatchObject([
    { kind: "attempt", key: input.idempotencyKey },
    { kind: "stripe_call", call: "create", outcome: "ok", stripeRequestId: create },
    {
      kind: "stripe_call",
      call: "confirm",
      outcome: "unknown (HTTP 500)",
      stripeRequestId: confirm,
    },
    { kind: "stripe_call", call: "retrieve", outcome: "ok", stripeRequestId: retrieve },
    { kind: "settled", outcome: "succeeded" },
    { kind: "replay", key: input.idempotencyKey },
    { kind: "listed_event", type: "payment_intent.succeeded" },
  ]);
  const isRefused = { cause: { message: "timeline_entries is append-only" } };
  await expect(backend.sql`delete from timeline_entries`).rejects.toMatchObject(isRefused);
  await expect(backend.sql`update timeline_entries set at = now()`).rejects.toMatchObject(
    isRefused,
  );
});
