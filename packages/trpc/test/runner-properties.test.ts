import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openTestTab, serverError } from "./test-tab";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/**
 * A server that honours keys and nothing else. It has no cart to fall back on, so a tab that
 * drops a key too early charges twice.
 */
function createServer(faults) {
  const outcomes = new Map();
  const decide = (key, status) => {
    if (!outcomes.has(key)) outcomes.set(key, status);
    return { status: outcomes.get(key) };
  };
  async function overNetwork(handle) {
    const fault = faults.shift();
    if (typeof fault === "number") throw serverError(fault);
    if (fault === "request lost") throw new TypeError("Failed to fetch");
    if (fault === "captive portal") return undefined;
    if (fault === "request late") await new Promise((resolve) => setTimeout(resolve, 40_000));
    const answer = handle(fault === "decline" ? "failed" : "succeeded");
    if (fault === "reply lost") throw new TypeError("Failed to fetch");
    if (fault === "reply stalls") await new Promise(() => {});
    return fault === "pending" ? { status: "pending" } : answer;
  }
  return {
    charges: () => [...outcomes.values()].filter((status) => status === "succeeded").length,
    lookUp: async () => ({ subject: "cart", liveKey: null }),
    send: ({ idempotencyKey }) => overNetwork((status) => decide(idempotencyKey, status)),
    abandon: (key) => overNetwork(() => decide(key, "failed")),
  };
}

const fault = fc.constantFrom(
  ...["none", "decline", "pending", "captive portal", "request lost", "request late"],
  ...["reply lost", "reply stalls", 400, 401, 409, 422, 429, 500, 503],
);
const action = fc.constantFrom("pay", "pay", "cancel", "reload", "wake", 0, 400, 16_000, 1_000_000);

test("whatever the network and the customer do, the tab charges once and tells the truth", async () => {
  const story = [
    fc.array(fault, { maxLength: 12 }),
    fc.array(action, { maxLength: 25, size: "max" }),
  ];
  const property = fc.asyncProperty(...story, async (faults, actions) => {
    const server = createServer([...faults]);
    let tab = openTestTab(server);
    for (const next of actions) {
      await vi.advanceTimersByTimeAsync(typeof next === "number" ? next : 0);
      if (tab.runner.state.phase === "succeeded") break;
      if (tab.runner.state.phase === "ready") expect(server.charges()).toBe(0);
      if (next === "pay") tab.pay();
      if (next === "cancel") tab.runner.cancel();
      if (next === "wake") tab.wake();
      if (next === "reload") {
        tab.runner.close();
        tab = openTestTab(server, tab.storage);
      }
    }
    await vi.runAllTimersAsync();
    expect(["ready", "succeeded"]).toContain(tab.runner.state.phase);
    expect(server.charges()).toBe(tab.runner.state.phase === "succeeded" ? 1 : 0);
    expect([tab.storage.size, tab.listeners.size]).toEqual([0, 0]);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
}, 60_000);
