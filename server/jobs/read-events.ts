import { and, eq, sql } from "drizzle-orm";
import { onlyRow } from "../db/sql";
import { installation } from "../payments/schema";
import type { Services } from "../services";
import { takeTurn } from "./pacing";
import { jobs } from "./schema";

export const READ_EVENTS_JOB = "read-events";
export const IDLE_TURN = "read-events-when-idle";

/** Stripe allows a shop with no sales 10,000 reads a month. This spends under half of them. */
export const IDLE_INTERVAL_MS = 10 * 60_000;

export const hasRecentPayment = sql<boolean>`coalesce((select max(created_at) from payments) > now() - interval '15 minutes', false)`;

/** Catches up on webhooks that never came. */
export async function readEvents({ db, events }: Pick<Services, "db" | "events">): Promise<void> {
  const isThisJob = eq(jobs.name, READ_EVENTS_JOB);
  const { cursor, installedAt, isRecent } = onlyRow(
    await db
      .select({
        cursor: jobs.cursor,
        installedAt: installation.createdAt,
        isRecent: hasRecentPayment,
      })
      .from(installation)
      .leftJoin(jobs, isThisJob),
  );
  if (!isRecent && !(await takeTurn(db, IDLE_TURN, IDLE_INTERVAL_MS))) return;
  const place = await events.catchUp(cursor ?? { since: Math.floor(installedAt.getTime() / 1000) });
  // A database that was restored meanwhile has an older place, and must read on from there.
  const isUnchanged = sql`${jobs.cursor}::jsonb is not distinct from ${cursor && JSON.stringify(cursor)}::jsonb`;
  await db.update(jobs).set({ cursor: place }).where(and(isThisJob, isUnchanged));
}
