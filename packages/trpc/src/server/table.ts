import { setTimeout as sleep } from "node:timers/promises";
import { count, type SQL, sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { RowKey } from "./crypto.ts";
import type { Settings } from "./settings.ts";
import type { AnyDatabase } from "./types.ts";

/**
 * A key is running while it has an owner with a lease, finished once it has an answer, and
 * otherwise free for a retry to take. Columns are named, so that Drizzle's `casing` has no effect.
 */
export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    scope: text("scope").notNull(),
    key: text("key").notNull(),
    fingerprint: text("fingerprint").notNull(),
    owner: uuid("owner"),
    leaseExpiresAt: timestamp("lease_expires_at", { withTimezone: true }).notNull(),
    /** Encrypted. */
    answer: text("answer"),
    createdAt: timestamp("created_at", { withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.scope, table.key] }),
    index("idempotency_keys_by_age").on(table.createdAt),
  ],
);

export interface Lease extends RowKey {
  fingerprint: string;
  /** Random for each claim. The request whose token is in the row owns the key. */
  owner: string;
}

const keys = idempotencyKeys;
const given = sql.placeholder;
const isKey = sql`scope = ${given("scope")} and key = ${given("key")}`;
const isOwned = sql`${isKey} and owner = ${given("owner")} and answer is null`;
// Leases are on the database's clock, which is the only one that all processes share.
const isLeased = sql<boolean>`lease_expires_at > clock_timestamp()`;
const leaseEnd = sql`clock_timestamp() + ${given("leaseMs")} * interval '1 millisecond'`;
const isListed = sql`(scope, key) in (select * from
  json_to_recordset(${given("list")}::text::json) as listed(scope text, key text))`;

/**
 * Returned by a statement, this lets it commit without waiting for the disk. The setting ends with
 * that statement's own transaction, so it reaches no other, even through a pooler.
 */
const unflushed = { flush: sql`set_config('synchronous_commit', 'off', true)`.as("flush") };

const PRUNE_BATCH_SIZE = 1_000;
const PRUNE_PAUSE_MS = 20;

export type Queries = ReturnType<typeof createQueries>;

/** Every statement on the table. Each is judged by its rows, since drivers differ in their counts. */
export function createQueries({ db, leaseMs, retentionHours, nameStatements }: Settings) {
  const named = (name: string) => (nameStatements ? `payonce_${name}` : "");
  const claim = claimQuery(db).prepare(named("claim"));
  const hasRow = async (query: Promise<unknown[]>) => (await query).length > 0;

  /** Without waiting for a row that another transaction has locked, whose process may be paused. */
  const unlocked = (condition: SQL) => sql`(scope, key) in
    (select scope, key from ${keys} where ${condition} for no key update skip locked)`;

  return {
    /**
     * Inserts the key, or reads its row, in one round trip. A null fingerprint means that it was
     * inserted. Undefined means that it lost to an insert too new for its snapshot.
     */
    async claim(lease: Lease) {
      const [found] = await claim.execute({ ...lease, leaseMs }).catch(explainMissingTable);
      return found;
    },

    /** Compare-and-set, so that of many retries exactly one gets a free key. */
    takeOver: (lease: Lease) =>
      hasRow(
        db
          .update(keys)
          .set({ owner: lease.owner, leaseExpiresAt: leaseEnd })
          .where(
            unlocked(sql`${isKey} and fingerprint = ${lease.fingerprint}
              and answer is null and not ${isLeased}`),
          )
          .returning(unflushed)
          .execute({ ...lease, leaseMs }),
      ),

    // The two fences. Each is false, with nothing changed, if the key has passed to another owner.
    // Otherwise its row lock holds off a takeover until `tx` has committed.
    renew: (tx: AnyDatabase, lease: Lease, forMs: number) =>
      hasRow(
        tx
          .update(keys)
          .set({ leaseExpiresAt: leaseEnd })
          .where(isOwned)
          .returning({ key: keys.key })
          .prepare(named("renew"))
          .execute({ ...lease, leaseMs: forMs }),
      ),

    storeAnswer: (tx: AnyDatabase, lease: Lease, answer: string) =>
      hasRow(
        tx
          .update(keys)
          .set({ answer })
          .where(isOwned)
          .returning({ key: keys.key })
          .prepare(named("store_answer"))
          .execute({ ...lease }),
      ),

    /** Frees the key for a retry, and keeps its fingerprint. If this is lost, the lease runs out. */
    release: (lease: Lease) =>
      hasRow(
        db
          .update(keys)
          .set({ owner: null, leaseExpiresAt: new Date(0) })
          .where(isOwned)
          .returning(unflushed)
          .execute({ ...lease }),
      ),

    forget: (lease: Lease) =>
      hasRow(
        db
          .delete(keys)
          .where(isOwned)
          .returning({ key: keys.key })
          .execute({ ...lease }),
      ),

    async renewAll(leases: Lease[]): Promise<void> {
      const isOurs = sql`(scope, key, owner) in (select * from json_to_recordset(
        ${JSON.stringify(leases)}::text::json) as ours(scope text, key text, owner uuid))`;
      await db
        .update(keys)
        .set({ leaseExpiresAt: leaseEnd })
        .where(unlocked(isOurs))
        .returning(unflushed)
        .execute({ leaseMs });
    },

    /** Those of the keys that still have a live owner and no answer. */
    findRunning: (list: RowKey[]): Promise<RowKey[]> =>
      db
        .select({ scope: keys.scope, key: keys.key })
        .from(keys)
        .where(sql`${isListed} and answer is null and ${isLeased}`)
        .$withCache(false)
        .execute({ list: JSON.stringify(list) }),

    /** In small batches with pauses, so that requests never wait long for the disk. */
    async prune({ signal }: { signal?: AbortSignal } = {}): Promise<number> {
      let total = 0;
      for (let from = "-infinity"; !signal?.aborted; await sleep(PRUNE_PAUSE_MS)) {
        const [batch] = await pruneQuery(db, from, retentionHours).catch(explainMissingTable);
        total += batch?.size ?? 0;
        if (batch?.size !== PRUNE_BATCH_SIZE) break;
        from = batch.last;
      }
      return total;
    },
  };
}

/**
 * The primary key decides between two inserts. The claim does not wait for the disk: the handler's
 * first commit flushes it too, and one that a crash loses before then had no effect.
 */
function claimQuery(db: AnyDatabase) {
  const { fingerprint, answer, owner } = keys;
  const known = db.$with("known").as(
    db
      .select({ fingerprint, answer, owner, isLeased: isLeased.as("is_leased") })
      .from(keys)
      .where(isKey),
  );
  // Every column, in the table's order. ON CONFLICT alone would wait for an owner's row lock.
  const newRow = sql`select ${given("scope")}, ${given("key")}, ${given("fingerprint")},
    ${given("owner")}, ${leaseEnd}, null, now() where not exists (select from ${known})`;
  const inserted = db
    .$with("inserted")
    .as(db.insert(keys).select(newRow).onConflictDoNothing().returning(unflushed));
  return db
    .with(known, inserted)
    .select({
      fingerprint: known.fingerprint,
      answer: known.answer,
      owner: known.owner,
      isLeased: known.isLeased,
    })
    .from(known)
    .fullJoin(inserted, sql`true`)
    .$withCache(false);
}

/** Starts where the last batch ended, or it would step over all that earlier ones had deleted. */
function pruneQuery(db: AnyDatabase, from: string, retentionHours: number) {
  // Not a key that a late retry is running just now.
  const batch = sql`select ctid from ${keys}
    where created_at >= ${from}::text::timestamptz
      and created_at < now() - ${retentionHours} * interval '1 hour' and lease_expires_at < now()
    order by created_at limit ${PRUNE_BATCH_SIZE} for update skip locked`;
  const deleted = db
    .$with("deleted")
    .as(db.delete(keys).where(sql`ctid = any(array(${batch}))`).returning({ at: keys.createdAt }));
  return db
    .with(deleted)
    .select({ size: count(), last: sql<string>`max(created_at)::text` })
    .from(deleted)
    .$withCache(false);
}

const UNDEFINED_TABLE = "42P01";

function explainMissingTable(error: Error & { cause?: { code?: string } }): never {
  if (error.cause?.code !== UNDEFINED_TABLE) throw error;
  throw new Error(
    "The table idempotency_keys is missing. Export `idempotencyKeys` from your Drizzle schema, " +
      "then generate a migration and apply it.",
    { cause: error },
  );
}
