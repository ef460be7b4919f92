import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createReconciler } from "@/server/jobs/reconciler";
import { hasPostgres } from "../support/database";
import { atCheckout, backendForTest, cards } from "../support/fixtures";
import { relayForTest } from "../support/relay";
import { waitFor } from "../support/wait-for";

const MINUTE = 60_000;
/** Longer than the wait between two turns of a job that is awake. */
const QUIET_MS = 1_500;

/** An instance under default settings, whose timers the test can move on. */
async function setUp() {
  // Runs last. A pool keeps the timers that it was made with, and needs them to close in mid-query.
  onTestFinished(() => vi.useRealTimers());
  const backend = await backendForTest();
  const { simulator } = backend;
  await (await atCheckout(backend)).pay();
  await backend.reconcile();
  await backend.passTime(20 * MINUTE);

  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "performance"],
    shouldAdvanceTime: true,
  });
  const relay = await relayForTest(backend.services.config.databaseUrl);
  const { services } = await backend.addInstance({ DATABASE_URL: relay.url });
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const wake = createReconciler(services).start(stopping.signal);

  async function isQuietFor(ms) {
    const before = relay.statements;
    await sleep(ms);
    return relay.statements === before;
  }

  /** Between statements, whose timeouts would otherwise fire. */
  async function advance(ms) {
    await waitFor("a gap between statements", () => isQuietFor(200));
    vi.advanceTimersByTime(ms);
  }

  async function fallAsleep() {
    await advance(31_000);
    await waitFor("the reconciler to pause", () => isQuietFor(QUIET_MS));
    await advance(21_000);
    await waitFor("the connections to close", () => relay.connections() === 0);
  }

  const listCalls = () => simulator.requests().filter((it) => it.endpoint === "list_events").length;
  return { backend, simulator, relay, wake, advance, fallAsleep, isQuietFor, listCalls };
}

describe.skipIf(!hasPostgres)("an idle shop", () => {
  test("leaves its database alone, until Stripe's list has a lost webhook", async () => {
    const { backend, simulator, relay, advance, fallAsleep, isQuietFor, listCalls } = await setUp();
    await fallAsleep();
    const [statements, calls] = [relay.statements, listCalls()];
    await advance(10 * MINUTE);
    await waitFor("a look at Stripe", () => listCalls() === calls + 1);
    await isQuietFor(QUIET_MS);
    expect([relay.statements, relay.connections()]).toEqual([statements, 0]);

    simulator.openDispute(simulator.intents()[0].id);
    await backend.passTime(20 * MINUTE);
    await advance(10 * MINUTE);
    await waitFor("the dispute", async () => (await backend.sql`select from disputes`).length);
  });

  test.each(["a request", "its next look at Stripe"])(
    "wakes after %s, and stays awake until another instance's work is done",
    async (cause) => {
      const { backend, simulator, wake, advance, fallAsleep, isQuietFor } = await setUp();
      await fallAsleep();
      // The backend itself runs no reconciler, like an instance that has died.
      await (await atCheckout(backend, { card: cards.challenge })).pay();
      await backend.passTime(16 * MINUTE);
      const count = async (rows) => (await rows).length;
      const isChecked = () =>
        count(backend.sql`select from payments where status = 'pending' and checks > 0`);

      if (cause === "a request") wake();
      else await advance(10 * MINUTE);
      await waitFor("a first check", isChecked);
      await advance(31_000);
      await isQuietFor(QUIET_MS);

      simulator.completeChallenge(simulator.intents().at(-1).id, "pass");
      await backend.passTime(MINUTE);
      const sentReceipts = () =>
        count(backend.sql`select from mails where status = 'sent' and order_id is not null`);
      await waitFor("both receipts", async () => (await sentReceipts()) === 2, 10_000);
      expect(simulator.charges()).toHaveLength(2);
    },
  );

  test("wakes after an hour with no news", async () => {
    const { advance, fallAsleep, isQuietFor } = await setUp();
    await fallAsleep();
    await advance(10 * MINUTE);
    expect(await isQuietFor(QUIET_MS)).toBe(true);
    await waitFor("an hour to pass", async () => {
      await advance(60 * MINUTE);
      return !(await isQuietFor(QUIET_MS));
    });
  });

  test("reads events every 15 s just after a payment, and is quiet in between", async () => {
    const { backend, simulator, advance, isQuietFor } = await setUp();
    await (await atCheckout(backend)).pay();
    await advance(31_000);
    await waitFor("the reconciler to pause", () => isQuietFor(QUIET_MS));
    simulator.openDispute(simulator.intents()[0].id);
    await backend.passTime(15_000);
    await advance(15_000);
    await waitFor(
      "the dispute",
      async () => (await backend.sql`select from disputes`).length,
      10_000,
    );
  });
});
