import { and, count, gte, lt, ne, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { rateLimits, sessions, verifications } from "../auth/schema";
import type { Database } from "../db/client";
import { fromNow, onlyRow } from "../db/sql";
import { mails } from "../mail/schema";
import { stripeEvents } from "../payments/schema";
import type { Services } from "../services";
import { BATCH_SIZE, inBatches, TIME_LIMIT_MS } from "./pacing";
import { pruneGuests } from "./prune-guests";

const HOUR_MS = 3_600_000;
/** Stripe resends and lists an event for 30 days. */
const EVENT_RETENTION_MS = 35 * 24 * HOUR_MS;
const MAIL_RETENTION_MS = 30 * 24 * HOUR_MS;

export async function prune({ db, patientDb, keys }: Services): Promise<void> {
  const ago = (ms: number) => sql`(select ${fromNow(-ms)})`;
  await keys.prune({ signal: AbortSignal.timeout(TIME_LIMIT_MS) });
  await deleteBefore(db, stripeEvents.createdAt, ago(EVENT_RETENTION_MS));
  await deleteBefore(db, mails.createdAt, ago(MAIL_RETENTION_MS), ne(mails.status, "queued"));
  await deleteBefore(db, rateLimits.expire, Date.now());
  await deleteBefore(db, sessions.expiresAt, ago(0));
  await deleteBefore(db, verifications.expiresAt, ago(0));
  // With no time limit, since a shop's own foreign key with no index makes each batch slow.
  await pruneGuests(patientDb);
}

/**
 * Goes in order of `time`, which makes PostgreSQL use its index, and starts each batch where the
 * last ended. From the start, each would have to step over all that the others had deleted.
 */
async function deleteBefore(db: Database, time: PgColumn, limit: SQL | number, isFree?: SQL) {
  await inBatches(async (from) => {
    const batch = db
      .select({ address: sql`ctid` })
      .from(time.table)
      .where(and(from ? gte(time, sql`${from}`) : undefined, lt(time, limit), isFree))
      .orderBy(time)
      .limit(BATCH_SIZE)
      .for("update", { skipLocked: true });
    const deleted = db
      .$with("deleted")
      .as(db.delete(time.table).where(sql`ctid = any(array${batch})`).returning({ time }));
    const { size, last } = onlyRow(
      await db
        .with(deleted)
        .select({ size: count(), last: sql<string>`max(${deleted.time})::text` })
        .from(deleted),
    );
    return size === BATCH_SIZE ? last : undefined;
  });
}
