import { setTimeout as sleep } from "node:timers/promises";
import { type ScopedKey, scopedName } from "./key";
import type { KeyStore } from "./key-store";

/** Polling, because NOTIFY crosses neither a transaction pooler nor the embedded database. */
const POLL_INTERVAL_MS = 10;

interface Waiter {
  scope: ScopedKey;
  deadline: number;
  wake(): void;
}

/** Waits for keys that other processes own, with one query for all and no connection held. */
export function createWaitingRoom(store: KeyStore) {
  const waiters = new Set<Waiter>();

  async function poll() {
    while (waiters.size > 0) {
      await sleep(POLL_INTERVAL_MS);
      const batch = [...waiters];
      // If the poll fails, everyone wakes and meets the error in their own next claim.
      const running = await store.findRunning(batch.map((it) => it.scope)).catch(() => []);
      const runningNames = new Set(running.map(scopedName));
      for (const waiter of batch) {
        if (runningNames.has(scopedName(waiter.scope)) && performance.now() < waiter.deadline) {
          continue;
        }
        waiters.delete(waiter);
        waiter.wake();
      }
    }
  }

  /** Resolves when the key has stopped running, or at the deadline (on `performance.now()`). */
  return function waitForKey(scope: ScopedKey, deadline: number): Promise<void> {
    return new Promise((wake) => {
      waiters.add({ scope, deadline, wake });
      if (waiters.size === 1) void poll();
    });
  };
}
