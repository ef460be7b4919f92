import { and, eq, gt, inArray, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { customers, sessions, users } from "../auth/schema";
import { cartItems, carts } from "../cart/schema";
import type { Database } from "../db/client";
import { isAnyOf } from "../db/sql";
import { idempotencyKeys } from "../idempotency/schema";
import { paymentKeys } from "../payments/schema";
import { BATCH_SIZE, inBatches, takeTurn } from "./pacing";
import { jobs } from "./schema";

const JOB = "prune-guests";
const INTERVAL_MS = 24 * 3_600_000;

/** The tables that lose a guest's rows, and how each joins to the guest's user and customer. */
const REMOVED = {
  users: undefined,
  customers: undefined,
  sessions: "sessions.user_id = users.id",
  accounts: "accounts.user_id = users.id",
  two_factors: "two_factors.user_id = users.id",
  carts: "carts.customer_id = customers.id",
  cart_items: "cart_items.cart_id in (select id from carts where carts.customer_id = customers.id)",
};

/** The foreign keys among those tables, whose rows go together. A shop may have added others. */
const OWN_KEYS = [
  ...["sessions", "accounts", "two_factors", "customers"].map((it) => `${it}_user_id_users_id_fk`),
  "carts_customer_id_customers_id_fk",
  "cart_items_cart_id_carts_id_fk",
];

/** Its names are quoted by PostgreSQL. */
type ForeignKey = { table: string; target: keyof typeof REMOVED; joinOn: string };

/** Every other foreign key to one of those tables, read from the catalog so that none is missed. */
function readForeignKeys(db: Database) {
  const removed = sql`${sql.param(Object.keys(REMOVED))}::text[]::regclass[]`;
  return db.execute<ForeignKey>(sql`
    select k.conrelid::regclass::text as "table", k.confrelid::regclass::text as target, pairs.*
    from pg_constraint k join pg_class t on t.oid = k.conrelid, lateral (
      select string_agg(format('t.%I = %s.%I', a.attname, k.confrelid::regclass, b.attname), ' and ') as "joinOn"
      from unnest(k.conkey, k.confkey) as pair (own, other)
      join pg_attribute a on a.attrelid = k.conrelid and a.attnum = pair.own
      join pg_attribute b on b.attrelid = k.confrelid and b.attnum = pair.other
    ) pairs
    -- Each partition has its own copy of a partitioned table's key.
    where k.contype = 'f' and t.relkind = 'r'
      and k.confrelid = any(${removed}) and k.conname <> all(${sql.param(OWN_KEYS)}::text[])`);
}

/** `offset 0` keeps it a look-up for each guest. As a join it could read the whole table for each batch. */
const hasNone = (rows: SQL) => sql`not exists (select from ${rows} offset 0)`;
const hasNo = (column: PgColumn, owner: PgColumn | SQL, condition?: SQL) =>
  hasNone(sql`${column.table} where ${and(eq(column, owner), condition)}`);

/** Nobody can act as this guest again, and nothing but a cart is theirs. */
const isEmptyGuest = (foreignKeys: ForeignKey[]) =>
  and(
    eq(users.isAnonymous, true),
    // A new one has no session for a moment.
    lt(users.createdAt, sql`now() - interval '1 day'`),
    hasNo(sessions.userId, users.id, gt(sessions.expiresAt, sql`now()`)),
    ...foreignKeys.map(({ table, target, joinOn }) => {
      const via = REMOVED[target] ? `, ${target} where ${REMOVED[target]} and` : " where";
      return hasNone(sql.raw(`${table} t${via} ${joinOn}`));
    }),
    // Keys have no foreign key. A guest's other payment keys have a payment, which has one.
    hasNo(idempotencyKeys.scope, sql`${customers.id}::text`),
    hasNo(paymentKeys.customerId, customers.id, isNull(paymentKeys.paymentId)),
  );

/** Starts a pass through all users once a day, and carries on with one that ran out of time. */
export async function pruneGuests(db: Database): Promise<void> {
  const isThisJob = eq(jobs.name, JOB);
  const [job] = await db.select({ lastId: jobs.lastId }).from(jobs).where(isThisJob);
  const from = job?.lastId ?? undefined;
  if (!from && !(await takeTurn(db, JOB, INTERVAL_MS))) return;
  const isEmpty = isEmptyGuest(await readForeignKeys(db));
  const lastId = await inBatches((after) => pruneBatch(db, isEmpty, after), from);
  await db
    .update(jobs)
    .set({ lastId: lastId ?? null })
    .where(isThisJob);
}

async function pruneBatch(db: Database, isEmpty: SQL | undefined, after = "") {
  const batch = await db
    .select({ id: users.id, isEmpty: sql<boolean>`${isEmpty}` })
    .from(users)
    // Without its own bound, a merge join would read the customers from their start for each batch.
    .leftJoin(customers, and(eq(customers.firstUserId, users.id), gt(customers.firstUserId, after)))
    .where(gt(users.id, after))
    .orderBy(users.id)
    .limit(BATCH_SIZE);
  const userIds = batch.filter((it) => it.isEmpty).map((it) => it.id);
  if (userIds.length > 0) await db.transaction((tx) => removeGuests(tx, userIds));
  return batch[BATCH_SIZE - 1]?.id;
}

async function removeGuests(tx: Database, userIds: string[]): Promise<void> {
  // A new row that refers to one of these needs a share of its lock, so none can be added after the
  // second look, where a cascade would delete it.
  const locked = await tx
    .select({ id: customers.id })
    .from(customers)
    .where(isAnyOf(customers.firstUserId, userIds))
    .for("update");
  const lockedIds = locked.map((it) => it.id);
  await tx.select({ id: users.id }).from(users).where(isAnyOf(users.id, userIds)).for("update");
  await tx
    .select({ id: carts.id })
    .from(carts)
    .where(isAnyOf(carts.customerId, lockedIds))
    .for("update");

  const guests = await tx
    .select({ userId: users.id, customerId: customers.id })
    .from(users)
    .leftJoin(customers, eq(customers.firstUserId, users.id))
    .where(and(isAnyOf(users.id, userIds), isEmptyGuest(await readForeignKeys(tx))));
  const customerIds = guests.flatMap((it) => it.customerId ?? []);
  const isTheirCart = isAnyOf(carts.customerId, customerIds);
  const theirCarts = tx.select({ id: carts.id }).from(carts).where(isTheirCart);
  await tx.delete(cartItems).where(inArray(cartItems.cartId, theirCarts));
  await tx.delete(carts).where(isTheirCart);
  await tx.delete(customers).where(isAnyOf(customers.id, customerIds));
  await tx.delete(users).where(
    isAnyOf(
      users.id,
      guests.map((it) => it.userId),
    ),
  );
}
