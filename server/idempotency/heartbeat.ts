import type { Logger } from "../runtime/log";
import type { Lease } from "./key";
import type { KeyStore } from "./key-store";

/** Two beats can be missed before a lease runs out. */
const BEATS_PER_LEASE = 3;

/** Renews all of this process's leases in one statement, so that a slow request keeps its key. */
export function createHeartbeat(store: KeyStore, leaseMs: number, log: Logger) {
  const leases = new Set<Lease>();
  let isScheduled = false;

  function schedule() {
    if (isScheduled || leases.size === 0) return;
    isScheduled = true;
    setTimeout(beat, leaseMs / BEATS_PER_LEASE).unref();
  }

  async function beat() {
    try {
      if (leases.size > 0) await store.renewAll([...leases]);
    } catch (err) {
      log.warn({ err }, "Could not renew leases");
    }
    isScheduled = false;
    schedule();
  }

  return function whileRenewing<T>(lease: Lease, work: () => Promise<T>): Promise<T> {
    const result = work();
    const stop = () => leases.delete(lease);
    leases.add(lease);
    schedule();
    result.then(stop, stop);
    return result;
  };
}
