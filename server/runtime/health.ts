import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { sql } from "drizzle-orm";
import pTimeout from "p-timeout";
import type { Database } from "../db/client";
import { fromNow, onlyRow } from "../db/sql";
import { createSharing } from "./concurrency";

export type Readiness = "ready" | "database_unreachable" | "database_read_only";

/** Shorter than a load balancer's own timeout. */
const PROBE_TIMEOUT_MS = 2_000;
const SHARED_PROBE_TIMEOUT_MS = 500;

/** Where postgres.js reports each failed query. */
const QUERY_ERRORS = "tracing:postgres:query:error";
const READ_ONLY = "25006";
/** With a long lease, the driver gives up on a lock wait before PostgreSQL does. */
const LOCK_TIMEOUTS = ["55P03", "QUERY_TIMEOUT"];

interface ProbeOptions {
  /** Requests use this connection too, so a slow answer may only mean a queue. */
  isShared: boolean;
  onReadOnly?(): void;
}

/** Returns a function that asks whether the database takes writes. */
export function createReadinessProbe(db: Database, { isShared, onReadOnly }: ProbeOptions) {
  const share = createSharing<Readiness>();
  let last: Readiness = "ready";

  async function ask(): Promise<Readiness> {
    try {
      const rows = await db.execute(sql`show transaction_read_only`);
      last = onlyRow(rows).transaction_read_only === "on" ? "database_read_only" : "ready";
    } catch {
      last = "database_unreachable";
    }
    if (last === "database_read_only") onReadOnly?.();
    return last;
  }

  return (): Promise<Readiness> =>
    pTimeout(share("probe", ask).result, {
      milliseconds: isShared ? SHARED_PROBE_TIMEOUT_MS : PROBE_TIMEOUT_MS,
      fallback: (): Readiness => (isShared ? last : "database_unreachable"),
    });
}

/** Reacts to the errors that a retry alone would meet again. Returns a function that stops. */
export function watchQueryErrors(db: Database, stalledMs: number, onReadOnly: () => void) {
  const share = createSharing<void>();
  function onError(message: unknown): void {
    const { code } = (message as { error: { code?: string } }).error;
    if (code === READ_ONLY) onReadOnly();
    // If this fails, the next lock timeout tries again.
    if (code && LOCK_TIMEOUTS.includes(code)) {
      share("end", () => endStalledSessions(db, stalledMs).catch(() => {}));
    }
  }
  subscribe(QUERY_ERRORS, onError);
  return () => unsubscribe(QUERY_ERRORS, onError);
}

/**
 * Ends this app's sessions that hold locks and have stopped between the two round trips of a
 * statement, as in a paused process. The idle-transaction timeout runs only between statements.
 */
async function endStalledSessions(db: Database, stalledMs: number): Promise<void> {
  await db.execute(sql`select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and usename = current_user
      and application_name = current_setting('application_name') and query not ilike 'copy%'
      and backend_xid is not null and wait_event = 'ClientRead' and state = 'active'
      and state_change < ${fromNow(-stalledMs)}`);
}
