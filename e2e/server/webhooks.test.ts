import Stripe from "stripe";
import { expect, test } from "vitest";
import { WEBHOOK_PATH } from "../support/backend";
import { hasPostgres } from "../support/database";
import { cards, chargeBehindTheShop, checkoutForTest, inParallel } from "../support/fixtures";

const HOUR = 3_600_000;

async function setUp(purchase = { card: cards.challenge }) {
  const checkout = await checkoutForTest(purchase);
  const { backend, simulator } = checkout;
  async function deliver(event, { secret = simulator.webhookSecret, ageSeconds = 0, body } = {}) {
    const payload = JSON.stringify(event);
    const timestamp = Math.floor(Date.now() / 1000) - ageSeconds;
    const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp });
    const init = {
      method: "POST",
      headers: { "stripe-signature": signature },
      body: body ?? payload,
    };
    return (await fetch(backend.url + WEBHOOK_PATH, init)).status;
  }
  /** Ends a challenge with nobody there to tell the shop, and returns Stripe's event. */
  async function challenge(result) {
    await checkout.pay();
    simulator.completeChallenge(simulator.intents()[0].id, result);
    return simulator.events().at(-1);
  }
  async function everything() {
    await backend.services.timeline.flushed();
    const rows = await backend.sql`select schema_to_xml('public', true, false, '')::text`;
    return [rows, simulator.requests().length];
  }
  const status = async () => (await checkout.orders())[0].status;
  return { ...checkout, deliver, challenge, everything, status };
}

test("a bad or stale signature gets 400, and changes nothing", async () => {
  const { backend, deliver, challenge, everything, status } = await setUp();
  const event = await challenge("pass");
  const before = await everything();
  expect(await deliver(event, { secret: "whsec_other" })).toBe(400);
  expect(await deliver(event, { ageSeconds: 330 })).toBe(400);
  expect(await deliver(event, { body: JSON.stringify(event, null, 2) })).toBe(400);
  expect((await fetch(backend.url + WEBHOOK_PATH, { method: "POST", body: "{}" })).status).toBe(
    400,
  );
  expect(await everything()).toEqual(before);
  expect([await deliver(event), await status()]).toEqual([200, "paid"]);
});

test("an unknown type, or another app's object, gets 200 and changes nothing", async () => {
  const { simulator, deliver, challenge, everything } = await setUp();
  const event = await challenge("pass");
  const { payment_id } = event.data.object.metadata;
  const foreign = [];
  for (const metadata of [{}, { payment_id, installation_id: "another shop" }]) {
    await chargeBehindTheShop(simulator, metadata);
    foreign.push(simulator.events().at(-1));
  }
  const before = await everything();
  for (const other of [{ ...event, type: "invoice.paid" }, ...foreign]) {
    expect(await deliver(other)).toBe(200);
  }
  expect(await everything()).toEqual(before);
});

test("an event is only a hint: its claim of success counts for nothing", async () => {
  const { simulator, pay, deliver, status } = await setUp();
  await pay();
  const object = { ...simulator.intents()[0], status: "succeeded" };
  expect(await deliver({ id: "evt_1", type: "payment_intent.succeeded", data: { object } })).toBe(
    200,
  );
  expect(await status()).toBe("pending");
});

test("an event counts as handled only once its work is committed", async () => {
  const { simulator, deliver, challenge, status, calls } = await setUp();
  const event = await challenge("pass");
  simulator.addFault({ on: "retrieve_intent", effect: "unavailable" });
  expect([await deliver(event), await status()]).toEqual([503, "pending"]);
  expect([await deliver(event), await status()]).toEqual([200, "paid"]);
  expect([await deliver(event), calls("retrieve_intent").length]).toEqual([200, 2]);
});

test.skipIf(!hasPostgres)("repeated and reordered events return the stock once", async () => {
  const purchase = { productId: "numbered-print", card: cards.challenge };
  const { simulator, deliver, challenge, status, stock } = await setUp(purchase);
  await challenge("fail");
  const events = simulator.events().reverse();
  await inParallel(30, (index) => deliver(events[index % events.length]));
  expect([await status(), await stock()]).toEqual(["canceled", 3]);
  expect(simulator.intents()).toMatchObject([{ status: "canceled" }]);
});

test("the webhook arrives before the request has recorded anything from Stripe", async () => {
  const { backend, simulator, pay, orders } = await setUp({});
  simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH, fate: () => "early" });
  const { orderId, status } = (await pay()).data;
  expect(simulator.deliveries().map((it) => it.status)).toEqual([200, 200]);
  expect([status, await orders()]).toMatchObject(["succeeded", [{ id: orderId, status: "paid" }]]);
  await backend.services.timeline.flushed();
  expect(
    await backend.sql`select from timeline_entries where event->>'kind' = 'settled'`,
  ).toHaveLength(1);
  expect(simulator.charges()).toHaveLength(1);
});

test("a webhook never confirms", async () => {
  const { simulator, pay, deliver, calls } = await setUp({});
  simulator.addFault({ on: "confirm_intent", effect: "unavailable", times: Infinity });
  await pay();
  simulator.clearFaults();
  const confirms = calls("confirm_intent").length;
  expect(await deliver({ ...simulator.events()[0], type: "payment_intent.processing" })).toBe(200);
  expect(calls("confirm_intent")).toHaveLength(confirms);
});

test("a charge whose row is missing or failed raises one alarm, by webhook or from the list", async () => {
  const { backend, simulator, pay, deliver } = await setUp({ card: cards.declined });
  await pay();
  const { metadata } = simulator.intents()[0];
  const onFailedRow = await chargeBehindTheShop(simulator, metadata);
  expect(await deliver(simulator.events().at(-1))).toBe(200);
  const withNoRow = await chargeBehindTheShop(simulator, {
    ...metadata,
    payment_id: crypto.randomUUID(),
  });
  await backend.reconcile();
  await backend.passTime(HOUR);
  await backend.reconcile();
  expect(await backend.sql`select kind, subject from alarms order by created_at`).toEqual([
    { kind: "stray_charge", subject: onFailedRow.id },
    { kind: "stray_charge", subject: withNoRow.id },
  ]);
});

test("a restored backup that predates the intent is matched to its charge", async () => {
  const { backend, simulator, deliver, challenge, status } = await setUp();
  const event = await challenge("pass");
  await backend.sql`update payments set intent_id = null`;
  expect([await deliver(event), await status()]).toEqual([200, "paid"]);
  expect(simulator.intents()).toHaveLength(1);
});

test("a listed event that always fails is retried, then left to staff, and holds up no other", async () => {
  const { backend, simulator, pay } = await setUp({});
  await pay();
  const stray = await chargeBehindTheShop(simulator, simulator.intents()[0].metadata);
  const when = (request) => request.path.includes(stray.id);
  simulator.addFault({ on: "retrieve_intent", effect: "unavailable", times: Infinity, when });
  const { events } = backend.services;
  const place = await events.catchUp({ since: stray.created - 10 });
  expect(place).toMatchObject({ since: simulator.events().at(-1).created });

  simulator.advanceClock(2 * HOUR);
  await chargeBehindTheShop(simulator, {});
  // Being old is no reason to give up on an event. Having failed for an hour is.
  expect(await events.catchUp(place)).toEqual(place);
  place.stuck.sinceMs -= 2 * HOUR;
  expect(await events.catchUp(place)).toEqual({ since: simulator.events().at(-1).created });
  expect(await backend.sql`select kind from alarms`).toEqual([{ kind: "event_failed" }]);
  expect(await backend.sql`select from stripe_events`).toHaveLength(1);
});
