import fc from "fast-check";
import { expect, test } from "vitest";
import { readAnswer, readError } from "../src/browser/reply";
import { DEFAULT_TIMINGS, mustAbandon, nextStep, retryDelayMs } from "../src/browser/retry-policy";
import { serverError } from "./test-tab";

const error = (...args) => readError(serverError(...args), 0);
const challenge = readAnswer({ status: "requires_action", clientSecret: "secret" });
const proxyPage = Object.assign(new Error("Not JSON"), { meta: { response: { status: 403 } } });

test.each([
  // reply, then the step after a first send, after a follow-up and after an abandon
  ["success", readAnswer({ status: "succeeded" }), "end", "end", "end"],
  ["failed", readAnswer({ status: "failed" }), "end", "end", "end"],
  ["pending", readAnswer({ status: "pending" }), "retry", "retry", "retry"],
  ["a challenge", challenge, "challenge", "challenge", "retry"],
  ["a 200 without an answer", readAnswer(undefined), "retry", "retry", "retry"],
  ["a 200 with a foreign answer", readAnswer({ status: "ok" }), "retry", "retry", "retry"],
  ["no reply", readError(new TypeError("Failed to fetch"), 0), "retry", "retry", "retry"],
  ["a proxy's 403 page", readError(proxyPage, 0), "retry", "retry", "retry"],
  ["a final 402", error(402, { final: true }), "end", "end", "retry"],
  ["400", error(400), "end", "abandon", "retry"],
  ["401", error(401), "end", "retry", "retry"],
  ["409", error(409), "retry", "retry", "retry"],
  ["422", error(422), "end", "abandon", "retry"],
  ["429", error(429), "abandon", "abandon", "retry"],
  ["500", error(500), "retry", "retry", "retry"],
  ["503", error(503), "retry", "retry", "retry"],
])("the step after %s", (_name, reply, ...steps) => {
  const calls = ["first-send", "follow-up", "abandon"];
  expect(calls.map((call) => nextStep(call, reply).next)).toEqual(steps);
});

test.each([
  ["3", 3000],
  [new Date(7000).toUTCString(), 7000],
  ["soon", undefined],
  ["0", undefined],
])("Retry-After: %s", (header, delayMs) => {
  expect(error(503, {}, header).retryAfterMs).toBe(delayMs);
});

test("backoff doubles up to its ceiling, and its upper half is random", () => {
  const delays = (random) =>
    [0, 1, 2, 5, 5000].map((count) => retryDelayMs({ count, random }, DEFAULT_TIMINGS));
  expect(delays(0)).toEqual([250, 500, 1000, 5000, 5000]);
  expect(delays(1)).toEqual([500, 1000, 2000, 10_000, 10_000]);
});

test("a delay honours Retry-After up to a minute, and is always bounded", () => {
  const retry = fc.record({
    count: fc.nat(),
    retryAfterMs: fc.nat(200_000),
    random: fc.double({ min: 0, max: 1, noNaN: true }),
  });
  fc.assert(
    fc.property(retry, (it) => {
      const delayMs = retryDelayMs(it, DEFAULT_TIMINGS);
      expect(delayMs).toBeGreaterThanOrEqual(Math.min(it.retryAfterMs, 60_000));
      expect(delayMs).toBeLessThanOrEqual(65_000);
    }),
    { seed: 1 },
  );
});

test("an attempt is too old after 15 minutes, whichever way the clock moved", () => {
  const at = (minutes) => mustAbandon({ startedAt: 0 }, minutes * 60_000, DEFAULT_TIMINGS);
  expect([at(15), at(15.1), at(-16)]).toEqual([false, true, true]);
});
