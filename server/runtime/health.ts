import { sql } from "drizzle-orm";
import pTimeout from "p-timeout";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { createSharing } from "./concurrency";

export type Readiness = "ready" | "database_unreachable" | "database_read_only";

/** A load balancer should hear from us before its own probe times out. */
const PROBE_TIMEOUT_MS = 2_000;
const SHARED_PROBE_TIMEOUT_MS = 500;

interface ProbeOptions {
  /** Requests use this connection too, so a slow answer may only mean that they are ahead. */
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
