import { lte, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { fromNow, skipDiskFlush } from "../db/sql";
import { jobs } from "./schema";

/**
 * True for one caller in each interval, however many instances ask. That is what keeps their
 * total within Stripe's rate limits. No lock is held, so an instance that dies costs one turn.
 */
export async function takeTurn(db: Database, name: string, everyMs: number): Promise<boolean> {
  const nextRunAt = fromNow(everyMs);
  const taken = await db
    .insert(jobs)
    .values({ name, nextRunAt })
    .onConflictDoUpdate({
      target: jobs.name,
      set: { nextRunAt },
      setWhere: lte(jobs.nextRunAt, sql`clock_timestamp()`),
    })
    .returning({ skipDiskFlush });
  return taken.length === 1;
}
