import { setTimeout as delay } from "node:timers/promises";

const POLL_INTERVAL_MS = 25;

/** Polls until `check` gives something truthy, and returns it. An error in `check` ends the wait. */
export async function waitFor<Value>(
  description: string,
  check: () => Value | false | undefined | Promise<Value | false | undefined>,
  timeoutMs = 60_000,
): Promise<Value> {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline) {
    const value = await check();
    if (value) return value;
    await delay(POLL_INTERVAL_MS);
  }
  throw new Error(`Waited ${timeoutMs} ms for ${description}`);
}
