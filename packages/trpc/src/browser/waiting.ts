import { DEFAULT_TIMINGS, retryDelayMs } from "./retry-policy.ts";
import type { Answer, Clock, Environment } from "./types.ts";

export const systemClock: Clock = {
  now: () => Date.now(),
  setTimer(callback, delayMs) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

/** Options for a call outside an attempt. A stalled reply would otherwise end its polling or retries. */
export const withTimeout = () => ({ signal: AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs) });

/** Rejects as soon as `signal` aborts, even if the work ignores it. A late result is dropped. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  let onAbort = () => {};
  return new Promise<T>((resolve, reject) => {
    onAbort = () => reject(signal.reason);
    if (signal.aborted) return onAbort();
    signal.addEventListener("abort", onAbort);
    work().then(resolve, reject);
  }).finally(() => signal.removeEventListener("abort", onAbort));
}

/** Runs `work` with a signal that aborts after `timeoutMs`, or when the outer one does. */
export async function withDeadline<T>(
  { clock, signal, timeoutMs }: { clock: Clock; signal: AbortSignal; timeoutMs: number },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const abort = () => deadline.abort();
  const cancelTimer = clock.setTimer(abort, timeoutMs);
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  try {
    return await unlessAborted(deadline.signal, () => work(deadline.signal));
  } finally {
    cancelTimer();
    signal.removeEventListener("abort", abort);
  }
}

type Surroundings = Pick<Environment<unknown, Answer>, "clock" | "timings" | "random" | "onWake">;

/** Paces one series of tries. Lives until `signal` aborts, and then rejects whatever it is doing. */
export function createPacer({ clock, timings, random, onWake }: Surroundings, signal: AbortSignal) {
  let count = 0;
  // Remembered, because the network often returns while a doomed try is still in flight.
  let woken = false;
  let endPause = () => {};
  const unsubscribe = onWake(() => {
    woken = true;
    endPause();
  });
  signal.addEventListener("abort", unsubscribe, { once: true });

  return {
    signal,
    try<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
      woken = false;
      return withDeadline({ clock, signal, timeoutMs: timings.tryTimeoutMs }, work);
    },
    async pause(retryAfterMs?: number): Promise<void> {
      const delayMs = retryDelayMs({ count: count++, retryAfterMs, random: random() }, timings);
      const pause = new Promise<void>((resolve) => {
        endPause = resolve;
      });
      const cancelTimer = clock.setTimer(endPause, woken ? 0 : delayMs);
      await unlessAborted(signal, () => pause).finally(cancelTimer);
    },
  };
}

export type Pacer = ReturnType<typeof createPacer>;
