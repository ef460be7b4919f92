// Two timers, each with one statement for all of a process's requests and no connection held.
import { setTimeout as sleep } from "node:timers/promises";
import pTimeout from "p-timeout";
import { nameOf, type RowKey } from "./crypto.ts";
import type { Settings } from "./settings.ts";
import type { Lease, Queries } from "./table.ts";

/** Two renewals can be missed before a lease runs out. */
const RENEWALS_PER_LEASE = 3;

/** Renews leases, so that a slow request keeps its key. One that hangs loses it after `maxRunMs`. */
export function createHeartbeat(queries: Queries, { leaseMs, maxRunMs, onError }: Settings) {
  const deadlines = new Map<Lease, number>();
  let isScheduled = false;

  function schedule() {
    if (isScheduled || deadlines.size === 0) return;
    isScheduled = true;
    setTimeout(beat, leaseMs / RENEWALS_PER_LEASE).unref();
  }

  async function beat() {
    try {
      for (const [lease, deadline] of deadlines) {
        if (performance.now() < deadline) continue;
        deadlines.delete(lease);
        onError(
          new Error(`Key ${lease.key} has run for over ${maxRunMs} ms. A retry can take it.`),
        );
      }
      if (deadlines.size === 0) return;
      // A query that hangs must not stop all later renewals.
      await pTimeout(queries.renewAll([...deadlines.keys()]), { milliseconds: leaseMs });
    } catch (cause) {
      onError(new Error("Could not renew leases", { cause }));
    } finally {
      isScheduled = false;
      schedule();
    }
  }

  return {
    start(lease: Lease) {
      deadlines.set(lease, performance.now() + maxRunMs);
      schedule();
    },
    isRenewing: (lease: Lease) => performance.now() < (deadlines.get(lease) ?? 0),
    stop: (lease: Lease) => deadlines.delete(lease),
  };
}

/** Polling, because NOTIFY does not cross a transaction pooler. */
const POLL_INTERVAL_MS = 10;
const MIN_POLL_TIMEOUT_MS = 1_000;

/** Waits for keys that other processes own. */
export function createKeyWaiter(queries: Queries, { waitMs, onError }: Settings) {
  const waiters = new Set<{ row: RowKey; deadline: number; wake(): void }>();

  async function poll() {
    while (waiters.size > 0) {
      await sleep(POLL_INTERVAL_MS);
      const batch = [...waiters];
      const query = queries.findRunning(batch.map(({ row }) => row));
      // A query that hangs must not hold up later waiters.
      const running = await pTimeout(query, {
        milliseconds: Math.max(waitMs, MIN_POLL_TIMEOUT_MS),
      }).catch((cause) => {
        onError(new Error("Could not poll for running keys", { cause }));
        return [];
      });
      const runningNames = new Set(running.map(nameOf));
      for (const waiter of batch) {
        if (runningNames.has(nameOf(waiter.row)) && performance.now() < waiter.deadline) continue;
        waiters.delete(waiter);
        waiter.wake();
      }
    }
  }

  /** Resolves when the key may have stopped running, or at the deadline on `performance.now()`. */
  return (row: RowKey, deadline: number) =>
    new Promise<void>((wake) => {
      waiters.add({ row, deadline, wake });
      if (waiters.size === 1) void poll();
    });
}
