// The attempt runner and its parts, for code that does not use React.
export { browserEnvironment } from "./browser/environment.ts";
export { type Reply, readAnswer, readError } from "./browser/reply.ts";
export { DEFAULT_TIMINGS, retryDelayMs, type Timings } from "./browser/retry-policy.ts";
export { AttemptRunner, InputError, type Intention } from "./browser/runner.ts";
export { type AttemptStore, createAttemptStore, createTabStore } from "./browser/store.ts";
export type * from "./browser/types.ts";
export { systemClock, withDeadline, withTimeout } from "./browser/waiting.ts";
