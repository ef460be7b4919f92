import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, max, type SQL } from "drizzle-orm";
import type { Database } from "../../db/client";
import { readClock } from "../../payments/clock";
import type { payments, refunds } from "../../payments/schema";

export const MAX_IN_GRACE = 1_000;

const TIME_FOR_A_CHECK_MS = 3_000;
const LONGEST_WAIT_MS = 35_000;
const POLL_INTERVAL_MS = 250;

/**
 * A row that is behind Stripe is no difference until the reconciler has had its next turn at it.
 * Resolves when these rows are no longer pending, or that turn has passed.
 */
export async function waitForReconciler(
  db: Database,
  table: typeof payments | typeof refunds,
  isBehind: SQL,
) {
  const isStillBehind = and(isBehind, eq(table.status, "pending"));
  const [last] = await db
    .select({ dueAt: max(table.nextCheckAt) })
    .from(table)
    .where(isStillBehind);
  if (!last?.dueAt) return;
  const now = (await readClock(db))();
  const waitMs = Math.max(last.dueAt.getTime() - now.getTime(), 0) + TIME_FOR_A_CHECK_MS;
  const deadline = performance.now() + Math.min(waitMs, LONGEST_WAIT_MS);
  while (performance.now() < deadline && (await db.$count(table, isStillBehind)) > 0) {
    await sleep(POLL_INTERVAL_MS);
  }
}
