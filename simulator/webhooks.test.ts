import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Stripe from "stripe";
import { expect, onTestFinished, test } from "vitest";
import { ORDER, RETURN_URL, setUp } from "./test-setup";
import { isLoopbackUrl } from "./webhooks/post-event";

const CREATED = "payment_intent.created";
const SUCCEEDED = "payment_intent.succeeded";
const never = () => new Promise(() => {});

/** `received` holds the types of the events whose signature the SDK accepted. */
async function setUpWithReceiver(settings = {}, answer = () => 200) {
  const parts = await setUp();
  const received = [];
  const server = createServer(async (request, response) => {
    const signature = request.headers["stripe-signature"];
    const secret = parts.simulator.webhookSecret;
    const event = Stripe.webhooks.constructEvent(await text(request), signature, secret);
    received.push(event.type);
    response.writeHead(await answer(event, parts)).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = () => `http://127.0.0.1:${server.address().port}/hook`;
  parts.simulator.setWebhooks({ url, ...settings });
  return { ...parts, received };
}

test("every change is delivered, signed on the real clock", async () => {
  const { simulator, pay, received } = await setUpWithReceiver();
  simulator.advanceClock(48 * 60 * 60 * 1000);
  const { id } = await pay("pm_card_threeDSecure2Required");
  simulator.completeChallenge(id, "pass");
  await simulator.webhooksSettled();

  expect(received.toSorted()).toEqual([CREATED, "payment_intent.requires_action", SUCCEEDED]);
  expect(simulator.deliveries().map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(simulator.faultCounts()).toEqual({});
});

test.each([
  ["lose", []],
  ["repeat", [CREATED, CREATED]],
  ["reorder", [CREATED]],
])("a lone event whose fate is %s", async (fate, expected) => {
  const { simulator, intents, received } = await setUpWithReceiver({ fate: () => fate });
  await intents.create(ORDER);
  await simulator.webhooksSettled();
  expect(received).toEqual(expected);
  expect(simulator.events()).toHaveLength(1);
  expect(simulator.faultCounts()).toEqual({ [fate]: 1 });
});

test("a reordered event follows a later one", async () => {
  const fate = ({ type }) => (type === CREATED ? "reorder" : "deliver");
  const { simulator, pay, received } = await setUpWithReceiver({ fate });
  await pay();
  await simulator.webhooksSettled();
  expect(received).toEqual([SUCCEEDED, CREATED]);
});

test("an early event is answered before the reply, and its receiver can call back", async () => {
  const seen = [];
  const fate = ({ type }) => (type === SUCCEEDED ? "early" : "lose");
  const { simulator, intents } = await setUpWithReceiver({ fate }, async (event, parts) => {
    seen.push((await parts.intents.retrieve(event.data.object.id)).status);
    return 200;
  });
  const { id } = await intents.create(ORDER);
  await intents.confirm(id, { payment_method: "pm_card_visa", return_url: RETURN_URL });
  expect(seen).toEqual(["succeeded"]);
  expect(simulator.deliveries()).toMatchObject([{ type: SUCCEEDED, status: 200 }]);
});

test("a receiver that never answers an early event only delays the reply", async () => {
  const { simulator, intents } = await setUpWithReceiver({ fate: () => "early" }, never);
  expect((await intents.create(ORDER)).object).toBe("payment_intent");
  expect(simulator.deliveries()).toEqual([]);
});

test.each([
  { answers: [500, 302, 200], statuses: [500, 302, 200] },
  { answers: [500, 500, 500, 500, 200], statuses: [500, 500, 500, 500] },
  { answers: [never(), 200], statuses: [0, 200] },
])("tries end with $statuses", async ({ answers, statuses }) => {
  const settings = { retryDelaysMs: [1, 1, 1], timeoutMs: 1000 };
  const { simulator, intents } = await setUpWithReceiver(settings, () => answers.shift());
  await intents.create(ORDER);
  await simulator.webhooksSettled();
  expect(simulator.deliveries().map(({ status }) => status)).toEqual(statuses);
});

test("closing ends the tries and the waits that are under way", async () => {
  const answer = ({ type }) => (type === CREATED ? 500 : never());
  const { simulator, pay, received } = await setUpWithReceiver({ retryDelaysMs: [60_000] }, answer);
  await pay();
  await expect.poll(() => [received.length, simulator.deliveries().length]).toEqual([2, 1]);
  await simulator.close();
  expect(simulator.deliveries().map(({ status }) => status)).toEqual([500, 0]);
});

test("only http URLs on loopback are accepted", async () => {
  const accepted = ["http://localhost:3000/hook", "http://127.0.0.1/", "http://[::1]:3000/"];
  const refused = ["http://shop.invalid/", "http://127.0.0.1.invalid/", "ftp://localhost/", ""];
  expect([...accepted, ...refused].filter(isLoopbackUrl)).toEqual(accepted);

  const { simulator } = await setUp();
  expect(() => simulator.setWebhooks({ url: "/hook" })).toThrow("loopback");
});

test("refunds and disputes are delivered, and meet the same fates", async () => {
  const fates = { "refund.created": "repeat", "refund.failed": "deliver" };
  const fate = ({ type }) => fates[type] ?? (type === "charge.dispute.created" ? "early" : "lose");
  const { simulator, stripe, pay, received } = await setUpWithReceiver({ fate });
  const { id } = await pay();
  simulator.settleRefund((await stripe.refunds.create({ payment_intent: id })).id, "failed");
  simulator.openDispute(id);
  await simulator.webhooksSettled();
  expect(received.toSorted()).toEqual([
    "charge.dispute.created",
    "refund.created",
    "refund.created",
    "refund.failed",
  ]);
});
