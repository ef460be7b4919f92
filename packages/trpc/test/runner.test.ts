import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { InputError } from "../src/browser/runner";
import { createAttemptStore } from "../src/browser/store";
import { openTestTab, serverError } from "./test-tab";

const PAID = { status: "succeeded" };
const CHALLENGE = { status: "requires_action", clientSecret: "pi_secret" };
const never = () => new Promise(() => {});
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
let server = {};

async function open(storage, overrides) {
  const tab = openTestTab(server, storage, overrides);
  await pass();
  return tab;
}

async function openAndPay(overrides) {
  const tab = await open(undefined, overrides);
  tab.pay();
  await pass();
  return tab;
}

function reload(tab) {
  tab.runner.close();
  return open(tab.storage);
}

beforeEach(() => {
  vi.useFakeTimers();
  server = {
    lookUp: vi.fn(async () => ({ subject: "cart", liveKey: null })),
    send: vi.fn(async () => PAID),
    resume: vi.fn(async () => PAID),
    abandon: vi.fn(async () => ({ status: "failed" })),
  };
});
afterEach(() => vi.useRealTimers());

test("the key is stored within the click, and a second click in that tick finds it", async () => {
  const tab = await open();
  tab.pay();
  const { key } = tab.store.load();
  tab.pay();
  await pass();
  expect(server.send.mock.calls.map(([it]) => it)).toEqual([
    { token: "token", idempotencyKey: key },
  ]);
  expect(tab.runner.state).toMatchObject({ phase: "succeeded", answer: PAID });
  expect([tab.storage.size, tab.listeners.size, vi.getTimerCount()]).toEqual([0, 0, 0]);
});

test("nothing can start until the server has said that no payment is live", async () => {
  server.lookUp.mockRejectedValueOnce(new TypeError("Failed to fetch"));
  const tab = await openAndPay();
  expect(tab.runner.state.phase).toBe("unreachable");
  await pass(500);
  expect(tab.runner.state.phase).toBe("ready");
  expect(server.send).not.toHaveBeenCalled();
});

test.each([
  ["is refused", () => Promise.reject(new InputError("Bad number")), "Bad number"],
  ["stalls", never, undefined],
])("tokenizing that %s sends nothing and drops the key", async (_name, prepare, message) => {
  const tab = await open();
  tab.runner.start({ subject: "cart", prepare });
  await pass(15_000);
  expect(tab.runner.state).toMatchObject({
    phase: "ready",
    failure: { kind: "not-sent", message },
  });
  expect([tab.storage.size, server.send.mock.calls.length]).toEqual([0, 0]);
});

test("a stalled try is aborted after 15 s and resent unchanged", async () => {
  server.send.mockImplementationOnce(never);
  await openAndPay();
  const [request, signal] = server.send.mock.calls[0];
  await pass(14_999);
  expect(signal.aborted).toBe(false);
  await pass(501);
  expect(signal.aborted).toBe(true);
  expect(server.send.mock.calls[1][0]).toEqual(request);
});

test("a retry waits for Retry-After, unless a wake-up comes first", async () => {
  server.send.mockRejectedValue(serverError(503, {}, "30"));
  const tab = await openAndPay();
  await pass(29_999);
  expect(server.send).toHaveBeenCalledTimes(1);
  tab.wake();
  await pass();
  expect(server.send).toHaveBeenCalledTimes(2);
});

test("a refusal after a reload is not the refusal of a first send", async () => {
  server.send.mockImplementationOnce(never).mockRejectedValue(serverError(400));
  server.abandon.mockResolvedValue(PAID);
  const tab = await reload(await openAndPay());
  expect(tab.runner.state.phase).toBe("succeeded");
});

test("a reload while tokenizing says that nothing was sent, and a duplicated tab does not", async () => {
  const first = await open();
  first.runner.start({ subject: "cart", prepare: never });
  // The first tab may yet send it.
  const duplicate = await open(new Map(first.storage));
  expect(duplicate.runner.state).toMatchObject({ phase: "ready", failure: null });
  const reloaded = await reload(first);
  expect(reloaded.runner.state).toMatchObject({ phase: "ready", failure: { kind: "not-sent" } });
  expect((await reload(reloaded)).runner.state.failure).toBeNull();
});

test("so does a reload that first makes the tokenizing request fail", async () => {
  const first = await open();
  first.runner.start({ subject: "cart", prepare: () => Promise.reject(new TypeError("Failed")) });
  await pass();
  expect((await reload(first)).runner.state.failure).toMatchObject({ kind: "not-sent" });
});

test("a stored key with no input is dropped without a request", async () => {
  const first = await open();
  first.runner.start({ subject: "cart", prepare: never });
  const tab = await reload(first);
  expect(tab.runner.state).toMatchObject({ phase: "ready", key: null });
  expect(server.abandon).not.toHaveBeenCalled();
});

test("a 401 keeps the attempt until the customer is signed in again", async () => {
  server.send.mockRejectedValueOnce(serverError(500)).mockRejectedValueOnce(serverError(401));
  const tab = await openAndPay();
  await pass(500);
  expect(tab.runner.state.phase).toBe("signed-out");
  await pass(1000);
  expect(tab.runner.state.phase).toBe("succeeded");
});

test("an attempt older than 15 minutes is resolved, never resent", async () => {
  server.send.mockImplementation(never);
  const first = await openAndPay();
  first.runner.close();
  await pass(16 * 60_000);
  const tab = await open(first.storage);
  expect([server.send.mock.calls.length, server.abandon.mock.calls.length]).toEqual([1, 1]);
  expect(tab.runner.state.phase).toBe("ready");
});

test("a cancel survives a reload, and is asked again while it is pending", async () => {
  server.send.mockImplementation(never);
  server.abandon.mockImplementationOnce(never).mockResolvedValueOnce({ status: "pending" });
  const first = await openAndPay();
  first.runner.cancel();
  const tab = await reload(first);
  expect(tab.runner.state.phase).toBe("confirming");
  await pass(500);
  expect(tab.runner.state.phase).toBe("ready");
  expect(server.send).toHaveBeenCalledTimes(1);
});

test("a reset offers a new key after a success, and does nothing before one", async () => {
  server.send.mockImplementationOnce(never);
  const tab = await openAndPay();
  tab.runner.reset();
  expect(tab.runner.state.phase).toBe("sending");
  await pass(16_000);
  tab.runner.reset();
  await pass();
  tab.pay();
  await pass();
  const keys = server.send.mock.calls.map(([request]) => request.idempotencyKey);
  expect([keys.length, new Set(keys).size]).toEqual([3, 2]);
});

test("a late reply to a canceled attempt leaves the next attempt alone", async () => {
  let refuse = () => {};
  server.send.mockImplementation(never).mockImplementationOnce(
    () =>
      new Promise((_resolve, reject) => {
        refuse = reject;
      }),
  );
  const tab = await openAndPay();
  tab.runner.cancel();
  await pass();
  tab.pay();
  await pass();
  const { state } = tab.runner;
  refuse(serverError(402, { final: true }));
  await pass();
  expect(tab.runner.state).toBe(state);
  expect(tab.store.load().key).toBe(state.key);
});

test("a cancel that learns of a charge and its refund does not say that there was none", async () => {
  const refunded = { reason: "refunded", message: "It was returned." };
  server.send.mockImplementation(never);
  server.abandon.mockResolvedValue({ status: "failed", ...refunded });
  const tab = await openAndPay();
  tab.runner.cancel();
  await pass();
  expect(tab.runner.state.failure).toEqual({ kind: "refused", ...refunded });
});

test("a challenge opens once, and its secret is never stored", async () => {
  server.send.mockResolvedValue(CHALLENGE);
  const challenge = vi.fn(never);
  const tab = await openAndPay({ challenge });
  tab.wake();
  await pass(60_000);
  expect(challenge).toHaveBeenCalledTimes(1);
  expect(JSON.stringify([...tab.storage, tab.runner.state])).not.toContain("pi_secret");
});

test("a challenge that cannot open is retried with backoff", async () => {
  server.send.mockResolvedValue(CHALLENGE);
  await openAndPay({ challenge: () => Promise.reject(new Error("No script")) });
  await pass(3000);
  expect(server.send).toHaveBeenCalledTimes(5);
});

test("a rate limit does not cancel a payment that has reached the bank", async () => {
  server.send.mockResolvedValueOnce(CHALLENGE).mockRejectedValueOnce(serverError(429));
  server.send.mockResolvedValueOnce(PAID);
  const tab = await openAndPay();
  await pass(1000);
  expect(server.abandon).not.toHaveBeenCalled();
  expect(tab.runner.state.phase).toBe("succeeded");
});

test("with blocked storage, a tab adopts the server's live payment", async () => {
  server.lookUp.mockResolvedValue({ subject: "cart", liveKey: "theirs" });
  const store = createAttemptStore("attempt", () => {
    throw new Error("Blocked");
  });
  const tab = await open(undefined, { store });
  expect(server.resume.mock.calls[0][0]).toBe("theirs");
  expect(tab.runner.state.phase).toBe("succeeded");
});

test.each(["{", "7", '{"key":1}'])("corrupt storage (%s) counts as empty", async (text) => {
  const tab = await open(new Map([["attempt", text]]));
  expect(tab.runner.state.phase).toBe("ready");
});

test("an attempt for an older cart is resolved, and does not pay for the new one", async () => {
  server.send.mockImplementation(never);
  server.abandon.mockResolvedValue(PAID);
  const first = await openAndPay();
  server.lookUp.mockResolvedValue({ subject: "next cart", liveKey: null });
  const tab = await reload(first);
  expect(tab.runner.state).toMatchObject({ phase: "ready", answer: null, earlierAnswer: PAID });
  expect(server.abandon.mock.calls[0][2]).toBe("cart");
  expect(server.send).toHaveBeenCalledTimes(1);
});
