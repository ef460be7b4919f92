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

/** Drizzle would send a number as a parameter, which a kept plan cannot count on. */
const ONE = sql.raw("1") as never;

const given = placeholders("leases", "leaseMs");
const givenLease = placeholders("customerId", "key", "fingerprint", "owner");

const wanted = sql`json_to_recordset(${given.leases})
  as wanted("customerId" uuid, key text, fingerprint text, owner uuid)`;

const knownColumns = {
  fingerprint: keys.fingerprint,
  answer: keys.answer,
  owner: keys.owner,
  isLeased: isLeased.as("is_leased"),
};

// In both claims, INSERT … ON CONFLICT decides who owns a key. Neither waits for the disk: the
// handler's first commit flushes the claim, and one that a crash loses before then had no effect.

/** Also returns the row that it lost to, so that a lone replay takes one round trip. */
const claimOne = statement((db) => {
  const claimed = db.$with("claimed").as(
    db
      .insert(keys)
      .values({ ...givenLease, leaseExpiresAt: fromNow(given.leaseMs) })
      .onConflictDoNothing()
      .returning({ skipDiskFlush: skipDiskFlush.as("flush") }),
  );
  const blank = (name: string) => sql<unknown>`null`.as(name);
  const found = db
    .select({
      fingerprint: blank("fingerprint"),
      answer: blank("answer"),
      owner: blank("owner"),
      isLeased: blank("is_leased"),
    })
    .from(claimed)
    .unionAll(db.select(knownColumns).from(keys).where(isKey(givenLease)))
    // After an insert, this spares the look-up.
    .limit(ONE)
    .as("found");
  // PostgreSQL allows an INSERT only in a top-level WITH, and Drizzle would put it inside the union.
  return db.with(claimed).select().from(found);
});

const claimMany = statement((db) =>
  db
    .insert(keys)
    // Every column, in the schema's order. The last two are the answer and the time of creation.
    .select(sql`select *, ${fromNow(given.leaseMs)}, null, now() from ${wanted}`)
    .onConflictDoNothing()
    .returning({ owner: keys.owner, skipDiskFlush }),
);

const readMany = statement((db) => {
  const found = db
    .select(knownColumns)
    .from(keys)
    .where(isKey({ customerId: sql`wanted."customerId"`, key: sql`wanted.key` }))
    // Keeps the planner to one index probe for each key.
    .limit(ONE)
    .as("found");
  const { fingerprint, answer, owner, isLeased } = found;
  return db
    .select({ claimant: sql<string>`wanted.owner`, fingerprint, answer, owner, isLeased })
    .from(wanted)
    .crossJoinLateral(found);
});

/** Claims that overlap share one INSERT. Undefined means that both tries lost to an unseen row. */
export function createClaim(db: Database, leaseMs: number) {
  const claimAlone = (lease: Lease) => claimOne(db, { leaseMs, ...lease }) as Promise<Claim[]>;

  async function claimAll(leases: Lease[]) {
    // Every process inserts in one order, so that two statements cannot deadlock.
    const sorted = leases.toSorted((a, b) => (scopedName(a) < scopedName(b) ? -1 : 1));
    const won = await claimMany(db, { leases: JSON.stringify(sorted), leaseMs });
    const claims = new Map<unknown, Claim>(won.map(({ owner }) => [owner, { fingerprint: null }]));
    const losers = leases.filter(({ owner }) => !claims.has(owner));
    if (losers.length > 0) {
      const known = await readMany(db, { leases: JSON.stringify(losers) });
      for (const row of known) claims.set(row.claimant, row);
    }
    return leases.map(({ owner }) => claims.get(owner));
  }

  const claimTogether = gather<Lease, Claim | undefined>((leases) =>
    leases.length === 1 ? claimAlone(leases[0] as Lease) : claimAll(leases),
  );

  // The first try has no row if it lost to an insert too new for it to see, or deleted since.
  return async (lease: Lease) => (await claimTogether(lease)) ?? (await claimAlone(lease))[0];
}
