import { setTimeout as sleep } from "node:timers/promises";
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

// Small batches with pauses between them, so that payments never wait long for the disk or a lock.
export const BATCH_SIZE = 1_000;
const REST_MS = 20;
export const TIME_LIMIT_MS = 15_000;

/**
 * Runs `batch` with the cursor of the one before, until it returns none or time is up. Resolves to
 * the last cursor.
 */
export async function inBatches(
  batch: (from?: string) => Promise<string | undefined>,
  start?: string,
): Promise<string | undefined> {
  const deadline = performance.now() + TIME_LIMIT_MS;
  let cursor = await batch(start);
  while (cursor !== undefined && performance.now() < deadline) {
    await sleep(REST_MS);
    cursor = await batch(cursor);
  }
  return cursor;
}
