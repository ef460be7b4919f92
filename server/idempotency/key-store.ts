import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { fromNow, isAnyOf, skipDiskFlush } from "../db/sql";
import { type Given, placeholders, statement } from "../db/statement";
import { createClaim } from "./claim";
import type { Lease, ScopedKey } from "./key";
import { isKey, isLeased, idempotencyKeys as keys } from "./schema";

const isRunBy = (lease: Given<keyof ScopedKey | "owner">) =>
  and(isKey(lease), eq(keys.owner, lease.owner), isNull(keys.answer));

const given = placeholders("customerId", "key", "owner", "answer", "leaseMs");

/** PostgreSQL's `division_by_zero`. */
const FENCED_OUT = "22012";

/**
 * Changes the key's row for its owner. When the key has passed to another it divides by zero: an
 * error, unlike a count, stops the COMMIT that is sent along with it.
 */
const fence = (change: PgUpdateSetSource<typeof keys>, returned: SQL = sql`1`) =>
  statement((db) => {
    const updated = db.$with("updated").as(
      db
        .update(keys)
        .set(change)
        .where(isRunBy(given))
        .returning({ returned: returned.as("returned") }),
    );
    return db.with(updated).select({ isOwner: sql`1 / count(*)` }).from(updated);
  });

const renew = fence({ leaseExpiresAt: fromNow(given.leaseMs) });
const answerWith = fence({ answer: sql`${given.answer}` });
const answerUnflushed = fence({ answer: sql`${given.answer}` }, skipDiskFlush);

function isAnyKeyOf(scopes: ScopedKey[]): SQL {
  const list = JSON.stringify(scopes.map(({ customerId, key }) => ({ id: customerId, key })));
  return sql`(${keys.customerId}, ${keys.key}) in
    (select * from json_to_recordset(${list}) as wanted(id uuid, key text))`;
}

/** Every statement on the key table. */
export function createKeyStore(db: Database, leaseMs: number) {
  return {
    claim: createClaim(db, leaseMs),

    /** Commits the transaction, unless the key has passed to another owner. Then it throws. */
    commitAsOwner: (tx: Database, lease: Lease, answer: string | null) =>
      answer === null
        ? renew.andCommit(tx, { leaseMs, ...lease })
        : answerWith.andCommit(tx, { answer, ...lease }),

    /** False, with nothing changed, when the key has passed to another owner. */
    storeAnswer: (lease: Lease, answer: string, mayBeLost: boolean): Promise<boolean> =>
      (mayBeLost ? answerUnflushed : answerWith)(db, { answer, ...lease }).then(
        () => true,
        (error) => (error.cause?.code === FENCED_OUT ? false : Promise.reject(error)),
      ),

    /** Compare-and-set, so that of many retries exactly one gets a free key. */
    async takeOver(lease: Lease): Promise<boolean> {
      const taken = await db
        .update(keys)
        .set({ owner: lease.owner, leaseExpiresAt: fromNow(leaseMs) })
        .where(
          and(
            isKey(lease),
            eq(keys.fingerprint, lease.fingerprint),
            isNull(keys.answer),
            sql`not ${isLeased}`,
          ),
        )
        .returning({ skipDiskFlush });
      return taken.length === 1;
    },

    /** Frees the key for a retry, and keeps its fingerprint. If this is lost, the lease runs out. */
    async release(lease: Lease): Promise<boolean> {
      const released = await db
        .update(keys)
        .set({ owner: null, leaseExpiresAt: new Date(0) })
        .where(isRunBy(lease))
        .returning({ skipDiskFlush });
      return released.length === 1;
    },

    async forget(lease: Lease): Promise<boolean> {
      const { count } = await db.delete(keys).where(isRunBy(lease));
      return count === 1;
    },

    /** Skips locked rows: one stuck transaction must not cost every other request its lease. */
    async renewAll(leases: Lease[]): Promise<void> {
      const owners = leases.map((lease) => lease.owner);
      const owned = db
        .select({ customerId: keys.customerId, key: keys.key })
        .from(keys)
        .where(and(isAnyKeyOf(leases), isAnyOf(keys.owner, owners)))
        .for("no key update", { skipLocked: true });
      await db
        .update(keys)
        .set({ leaseExpiresAt: fromNow(leaseMs) })
        .where(sql`(${keys.customerId}, ${keys.key}) in ${owned}`)
        .returning({ skipDiskFlush });
    },

    /** Those of the keys that still have a live owner and no answer. */
    findRunning(scopes: ScopedKey[]): Promise<ScopedKey[]> {
      return db
        .select({ customerId: keys.customerId, key: keys.key })
        .from(keys)
        .where(and(isAnyKeyOf(scopes), isNull(keys.answer), isLeased));
    },
  };
}

export type KeyStore = ReturnType<typeof createKeyStore>;
