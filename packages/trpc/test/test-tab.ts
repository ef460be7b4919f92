import { DEFAULT_TIMINGS } from "../src/browser/retry-policy";
import { AttemptRunner } from "../src/browser/runner";
import { createAttemptStore } from "../src/browser/store";
import type { Answer, Environment, Transport } from "../src/browser/types";
import { systemClock } from "../src/browser/waiting";

type Input = { token: string };

let keysMade = 0;

/** For tests: a runner in a pretend tab. Pass another tab's `storage` to reload or duplicate it. */
export function openTestTab(
  transport: Transport<Input, Answer>,
  storage = new Map<string, string>(),
  overrides: Partial<Environment<Input, Answer>> = {},
) {
  const listeners = new Set<() => void>();
  const store = createAttemptStore<Input>("attempt", () => ({
    getItem: (name) => storage.get(name) ?? null,
    setItem: (name, value) => storage.set(name, value),
    removeItem: (name) => storage.delete(name),
  }));
  const environment: Environment<Input, Answer> = {
    transport,
    store,
    clock: systemClock,
    timings: DEFAULT_TIMINGS,
    random: () => 0.5,
    newKey: () => `key-${++keysMade}`,
    challenge: async () => "finished",
    onWake(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    ...overrides,
  };
  const runner = new AttemptRunner(environment, () => {});
  runner.open();
  return {
    runner,
    storage,
    store,
    listeners,
    pay: () => runner.start({ subject: "cart", prepare: async () => ({ token: "token" }) }),
    wake() {
      for (const listener of [...listeners]) listener();
    },
  };
}

/** For tests: an error shaped as the tRPC client shapes the server's. */
export function serverError(httpStatus: number, data: object = {}, retryAfter?: string) {
  const headers = new Headers(retryAfter ? { "retry-after": retryAfter } : {});
  return Object.assign(new Error(`Refused with ${httpStatus}`), {
    data: { code: "SOME_CODE", httpStatus, ...data },
    meta: { response: { headers } },
  });
}
