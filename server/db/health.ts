import { sql } from "drizzle-orm";
import pTimeout from "p-timeout";
import type { Database } from "./client";

/** A load balancer should hear "no" from us before its own probe times out. */
const PROBE_TIMEOUT_MS = 2_000;

export function isReachable(db: Database): Promise<boolean> {
  return pTimeout(db.execute(sql`select 1`).execute(), { milliseconds: PROBE_TIMEOUT_MS }).then(
    () => true,
    () => false,
  );
}
