import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { fromNow, skipDiskFlush } from "../db/sql";
import type { KeyedRequest, ScopedKey } from "./key";
import { idempotencyKeys as keys } from "./schema";

export interface Lease extends KeyedRequest {
  /** Random for each claim. Whoever's token is in the row owns the key. */
  owner: string;
}

export interface KeyState {
  fingerprint: string;
  answer: string | null;
  owner: string | null;
  isLeased: boolean;
}

const isLeased = sql<boolean>`${keys.leaseExpiresAt} > clock_timestamp()`;

const stateColumns = {
  fingerprint: keys.fingerprint,
  answer: keys.answer,
  owner: keys.owner,
  isLeased: isLeased.as("is_leased"),
};

const isKey = ({ customerId, key }: ScopedKey) =>
  and(eq(keys.customerId, customerId), eq(keys.key, key));

const isOwnedBy = (lease: Lease) => and(isKey(lease), eq(keys.owner, lease.owner));

function isAnyOf(scopes: ScopedKey[]): SQL {
  const list = JSON.stringify(scopes.map(({ customerId, key }) => ({ id: customerId, key })));
  return sql`(${keys.customerId}, ${keys.key}) in
    (select * from json_to_recordset(${list}) as wanted(id uuid, key text))`;
}

/** Every statement on the key table. */
export function createKeyStore(db: Database, leaseMs: number) {
  const claimStatement = prepareClaim(db, leaseMs);

  /** The fence: false, with nothing changed, when the key has passed to another owner. */
  async function updateOwned(tx: Database, lease: Lease, changes: { answer?: string }) {
    const { count } = await tx
      .update(keys)
      .set({ ...changes, leaseExpiresAt: fromNow(leaseMs) })
      .where(and(isOwnedBy(lease), isNull(keys.answer)));
    return count === 1;
  }

  return {
    /**
     * The key's state, with the caller as owner if it was new. Undefined when a rival's insert
     * committed during this statement, too late for it to be seen.
     */
    async claim(lease: Lease): Promise<KeyState | undefined> {
      const [state] = await claimStatement.execute({ ...lease });
      return state;
    },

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

    renew: (tx: Database, lease: Lease) => updateOwned(tx, lease, {}),

    storeAnswer: (tx: Database, lease: Lease, answer: string) => updateOwned(tx, lease, { answer }),

    /** Frees the key for a retry, and keeps its fingerprint. If this is lost, the lease runs out. */
    async release(lease: Lease): Promise<boolean> {
      const released = await db
        .update(keys)
        .set({ owner: null, leaseExpiresAt: new Date(0) })
        .where(and(isOwnedBy(lease), isNull(keys.answer)))
        .returning({ skipDiskFlush });
      return released.length === 1;
    },

    async forget(lease: Lease): Promise<boolean> {
      const { count } = await db.delete(keys).where(and(isOwnedBy(lease), isNull(keys.answer)));
      return count === 1;
    },

    /** Skips locked rows: one stuck transaction must not cost every other request its lease. */
    async renewAll(leases: Lease[]): Promise<void> {
      const owners = JSON.stringify(leases.map((lease) => lease.owner));
      const owned = db
        .select({ customerId: keys.customerId, key: keys.key })
        .from(keys)
        .where(
          and(
            isAnyOf(leases),
            sql`${keys.owner}::text in (select json_array_elements_text(${owners}))`,
          ),
        )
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
        .where(and(isAnyOf(scopes), isNull(keys.answer), isLeased));
    },
  };
}

export type KeyStore = ReturnType<typeof createKeyStore>;

/**
 * One INSERT … ON CONFLICT decides who owns a new key, and the same statement returns the row
 * that it lost to. It skips its disk flush: the handler's first commit flushes it, and a claim
 * that a crash loses before then had no effect.
 */
function prepareClaim(db: Database, leaseMs: number) {
  const customerId = sql.placeholder("customerId");
  const key = sql.placeholder("key");
  const claimed = db.$with("claimed").as(
    db
      .insert(keys)
      .values({
        customerId,
        key,
        fingerprint: sql.placeholder("fingerprint"),
        owner: sql.placeholder("owner"),
        leaseExpiresAt: fromNow(leaseMs),
      })
      .onConflictDoNothing()
      .returning({ ...stateColumns, skipDiskFlush: skipDiskFlush.as("flush") }),
  );
  const { fingerprint, answer, owner, isLeased } = claimed;
  const claimedOrFound = db
    .select({ fingerprint, answer, owner, isLeased })
    .from(claimed)
    .unionAll(
      db
        .select(stateColumns)
        .from(keys)
        .where(and(eq(keys.customerId, customerId), eq(keys.key, key))),
    )
    .as("state");
  // PostgreSQL allows an INSERT only in a top-level WITH, and Drizzle would put it inside the union.
  return db.with(claimed).select().from(claimedOrFound).prepare("claim_key");
}
