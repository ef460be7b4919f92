import { sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { fromNow, skipDiskFlush } from "../db/sql";
import { placeholders, statement } from "../db/statement";
import { gather } from "./gather";
import { type Lease, scopedName } from "./key";
import { isKey, isLeased, idempotencyKeys as keys } from "./schema";

/** A key that somebody had claimed before. */
export interface KnownKey {
  fingerprint: string;
  answer: string | null;
  owner: string | null;
  isLeased: boolean;
}

/** What a claim found. A key with no fingerprint was new, and now belongs to the caller. */
export type Claim = KnownKey | { fingerprint: null };

const given = placeholders("leases", "leaseMs");
const givenLease = placeholders("customerId", "key", "fingerprint", "owner");

// In both statements, INSERT … ON CONFLICT decides who owns a key. Neither waits for the disk: the
// handler's first commit flushes the claim, and one that a crash loses before then had no effect.

/** Also returns the row that it lost to, so that a replay takes one round trip. */
const claimOne = statement((db) => {
  const claimed = db.$with("claimed").as(
    db
      .insert(keys)
      .values({ ...givenLease, leaseExpiresAt: fromNow(given.leaseMs) })
      .onConflictDoNothing()
      .returning({ skipDiskFlush: skipDiskFlush.as("flush") }),
  );
  const blank = (name: string) => sql<unknown>`null`.as(name);
  const { fingerprint, answer, owner } = keys;
  const found = db
    .select({
      fingerprint: blank("fingerprint"),
      answer: blank("answer"),
      owner: blank("owner"),
      isLeased: blank("is_leased"),
    })
    .from(claimed)
    .unionAll(
      db.select({ fingerprint, answer, owner, isLeased }).from(keys).where(isKey(givenLease)),
    )
    // After an insert, this spares the look-up.
    .limit(sql.raw("1") as never)
    .as("found");
  // PostgreSQL allows an INSERT only in a top-level WITH, and Drizzle would put it inside the union.
  return db.with(claimed).select().from(found);
});

const claimMany = statement((db) =>
  db
    .insert(keys)
    // Every column, in the schema's order. The last two are the answer and the time of creation.
    .select(sql`select *, ${fromNow(given.leaseMs)}, null, now()
      from json_to_recordset(${given.leases})
      as wanted("customerId" uuid, key text, fingerprint text, owner uuid)`)
    .onConflictDoNothing()
    .returning({ owner: keys.owner, skipDiskFlush }),
);

/** Claims that overlap share one INSERT. Undefined means that the key changed hands meanwhile. */
export function createClaim(db: Database, leaseMs: number) {
  const claimAlone = (lease: Lease) => claimOne(db, { leaseMs, ...lease }) as Promise<Claim[]>;

  async function claimAll(leases: Lease[]) {
    // Every process inserts in one order, so that two statements cannot deadlock.
    const sorted = leases.toSorted((a, b) => (scopedName(a) < scopedName(b) ? -1 : 1));
    const claimed = await claimMany(db, { leases: JSON.stringify(sorted), leaseMs });
    const winners = new Set(claimed.map((row) => row.owner));
    return leases.map(({ owner }) => (winners.has(owner) ? { fingerprint: null } : undefined));
  }

  const claimTogether = gather<Lease, Claim | undefined>((leases) =>
    leases.length === 1 ? claimAlone(leases[0] as Lease) : claimAll(leases),
  );

  // The first try has no row if it lost in company, or to an insert too new for it to see.
  return async (lease: Lease) => (await claimTogether(lease)) ?? (await claimAlone(lease))[0];
}
