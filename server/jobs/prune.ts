import { setTimeout as sleep } from "node:timers/promises";
import { and, lt, ne, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { rateLimits } from "../auth/schema";
import type { Database } from "../db/client";
import { fromNow } from "../db/sql";
import { idempotencyKeys } from "../idempotency/schema";
import { mails } from "../mail/schema";
import { stripeEvents } from "../payments/schema";

const HOUR_MS = 3_600_000;
/** Stripe resends and lists an event for 30 days. */
const EVENT_RETENTION_MS = 35 * 24 * HOUR_MS;
const MAIL_RETENTION_MS = 30 * 24 * HOUR_MS;

// Small batches with rests between them, so that payments never wait long for the disk or a lock.
const BATCH_SIZE = 1_000;
const REST_MS = 20;
const TIME_LIMIT_PER_TABLE_MS = 15_000;

export async function prune(db: Database, keyRetentionHours: number): Promise<void> {
  const ago = (ms: number) => sql`(select ${fromNow(-ms)})`;
  const isOldKey = and(
    lt(idempotencyKeys.createdAt, ago(keyRetentionHours * HOUR_MS)),
    // Not one that a late retry is running just now.
    lt(idempotencyKeys.leaseExpiresAt, sql`now()`),
  );
  await deleteInBatches(db, idempotencyKeys, isOldKey);
  await deleteInBatches(db, stripeEvents, lt(stripeEvents.createdAt, ago(EVENT_RETENTION_MS)));
  await deleteInBatches(
    db,
    mails,
    and(ne(mails.status, "queued"), lt(mails.createdAt, ago(MAIL_RETENTION_MS))),
  );
  await deleteInBatches(db, rateLimits, lt(rateLimits.expire, Date.now()));
}

async function deleteInBatches(db: Database, table: PgTable, isOld: SQL | undefined) {
  const deadline = performance.now() + TIME_LIMIT_PER_TABLE_MS;
  const batch = db
    .select({ address: sql`ctid` })
    .from(table)
    .where(isOld)
    .limit(BATCH_SIZE)
    .for("update", { skipLocked: true });
  while (performance.now() < deadline) {
    const { count } = await db.delete(table).where(sql`ctid = any(array${batch})`);
    if (count < BATCH_SIZE) return;
    await sleep(REST_MS);
  }
}
