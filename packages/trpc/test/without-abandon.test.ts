import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DEFAULT_TIMINGS } from "../src/browser/retry-policy";
import { openTestTab, serverError } from "./test-tab";

const DONE = { status: "succeeded" };
const LOST = new TypeError("Failed to fetch");
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
let server = {};

async function open(storage) {
  const tab = openTestTab(server, storage);
  await pass();
  return tab;
}

async function openAndSend() {
  const tab = await open();
  tab.pay();
  await pass();
  return tab;
}

function reload(tab) {
  tab.runner.close();
  return open(tab.storage);
}

const keysSent = () => new Set(server.send.mock.calls.map(([it]) => it.idempotencyKey));
const signInAs = (account) =>
  server.lookUp.mockResolvedValue({ subject: null, liveKey: null, account });

beforeEach(() => {
  vi.useFakeTimers();
  server = { lookUp: vi.fn(), send: vi.fn(async () => DONE) };
  signInAs("first@example.com");
});
afterEach(() => vi.useRealTimers());

test("past the resend window it is unknown, not failed, until the customer resets it", async () => {
  server.send.mockRejectedValue(LOST);
  const first = await openAndSend();
  await pass(DEFAULT_TIMINGS.resendWindowMs - 1);
  expect(first.runner.state.phase).toBe("retrying");
  await pass(20_000);
  expect(first.runner.state).toMatchObject({ phase: "unknown", failure: null, answer: null });
  expect(keysSent().size).toBe(1);

  server.send.mockClear().mockResolvedValue(DONE);
  const tab = await reload(first);
  tab.pay();
  await pass(60_000);
  expect(tab.runner.state.phase).toBe("unknown");
  expect(server.send).not.toHaveBeenCalled();

  tab.runner.reset();
  await pass();
  expect([tab.runner.state.phase, tab.storage.size]).toEqual(["ready", 0]);
});

test("a refusal that proves nothing about an earlier send is unknown, also after a reload", async () => {
  server.send.mockRejectedValueOnce(LOST).mockRejectedValueOnce(serverError(400));
  const tab = await openAndSend();
  await pass(1_000);
  expect(tab.runner.state).toMatchObject({ phase: "unknown", failure: null });
  expect((await reload(tab)).runner.state.phase).toBe("unknown");
  expect(server.send).toHaveBeenCalledTimes(2);
});

test("a final refusal of a resend is a failure", async () => {
  server.send.mockRejectedValueOnce(LOST).mockRejectedValueOnce(serverError(412, { final: true }));
  const tab = await openAndSend();
  await pass(1_000);
  expect(tab.runner.state).toMatchObject({ phase: "ready", failure: { kind: "refused" } });
});

test("a rate limit is waited out under the same key", async () => {
  server.send.mockRejectedValueOnce(serverError(429, {}, "30"));
  const tab = await openAndSend();
  await pass(29_000);
  expect(server.send).toHaveBeenCalledTimes(1);
  await pass(2_000);
  expect([tab.runner.state.phase, keysSent().size]).toEqual(["succeeded", 1]);
});

test("a cancel stops the sends, and does not claim to have stopped the effect", async () => {
  server.send.mockRejectedValue(LOST);
  const tab = await openAndSend();
  tab.runner.cancel();
  await pass(60_000);
  expect(tab.runner.state).toMatchObject({ phase: "unknown", failure: null });
  expect(server.send).toHaveBeenCalledTimes(1);
});

test("a resend names the account that the attempt began under", async () => {
  server.send.mockRejectedValueOnce(LOST);
  const tab = await openAndSend();
  signInAs("second@example.com");
  await reload(tab);
  expect(server.send.mock.calls.map((call) => call[2])).toEqual([
    "first@example.com",
    "first@example.com",
  ]);
});
