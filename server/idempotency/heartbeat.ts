import type { Logger } from "../log";
import type { KeyStore, Lease } from "./key-store";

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

  return async function whileRenewing<T>(lease: Lease, work: () => Promise<T>): Promise<T> {
    leases.add(lease);
    schedule();
    try {
      return await work();
    } finally {
      leases.delete(lease);
    }
  };
}
