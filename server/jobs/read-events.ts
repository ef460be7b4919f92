import { eq, gt, sql } from "drizzle-orm";
import { installation } from "../db/schema";
import { onlyRow } from "../db/sql";
import { payments } from "../payments/schema";
import type { Services } from "../services";
import { jobs } from "./schema";
import { takeTurn } from "./turns";

export const READ_EVENTS_JOB = "read-events";

/** Stripe allows a shop with no sales 10,000 reads a month. This spends under half of them. */
const IDLE_INTERVAL_MS = 10 * 60_000;

/** Catches up on webhooks that never came. */
export async function readEvents({ db, events }: Pick<Services, "db" | "events">): Promise<void> {
  const [recentPayment] = await db
    .select({ id: payments.id })
    .from(payments)
    .where(gt(payments.createdAt, sql`now() - interval '15 minutes'`))
    .limit(1);
  if (!recentPayment && !(await takeTurn(db, "read-events-when-idle", IDLE_INTERVAL_MS))) return;

  const isThisJob = eq(jobs.name, READ_EVENTS_JOB);
  const { cursor, installedAt } = onlyRow(
    await db
      .select({ cursor: jobs.cursor, installedAt: installation.createdAt })
      .from(installation)
      .leftJoin(jobs, isThisJob),
  );
  const place = await events.catchUp(cursor ?? { since: Math.floor(installedAt.getTime() / 1000) });
  await db.update(jobs).set({ cursor: place }).where(isThisJob);
}
