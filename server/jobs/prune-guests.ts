import { and, eq, gt, inArray, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { customers, sessions, users } from "../auth/schema";
import { cartItems, carts } from "../cart/schema";
import type { Database } from "../db/client";
import { isAnyOf } from "../db/sql";
import { idempotencyKeys } from "../idempotency/schema";
import { orders } from "../orders/schema";
import { paymentKeys, payments } from "../payments/schema";
import { BATCH_SIZE, inBatches, takeTurn } from "./pacing";
import { jobs } from "./schema";

const JOB = "prune-guests";
const SWEEP_INTERVAL_MS = 24 * 3_600_000;

/** `offset 0` keeps it a look-up for each guest. As a join it could read the whole table for each batch. */
const hasNo = (column: PgColumn, owner: PgColumn, condition?: SQL) =>
  sql`not exists (select from ${column.table} where ${and(eq(column, owner), condition)} offset 0)`;

/** Nobody can act as this guest again, and nothing but a cart is theirs. */
const isEmptyGuest = and(
  eq(users.isAnonymous, true),
  // A new one has no session for a moment.
  lt(users.createdAt, sql`now() - interval '1 day'`),
  hasNo(sessions.userId, users.id, gt(sessions.expiresAt, sql`now()`)),
  hasNo(orders.customerId, customers.id),
  hasNo(payments.customerId, customers.id),
  hasNo(idempotencyKeys.customerId, customers.id),
  // A guest's other keys have a payment, which is the same guest's.
  hasNo(paymentKeys.customerId, customers.id, isNull(paymentKeys.paymentId)),
);

/** Starts a sweep through all users once a day, and carries on with one that ran out of time. */
export async function pruneGuests(db: Database): Promise<void> {
  const isThisJob = eq(jobs.name, JOB);
  const [job] = await db.select({ lastId: jobs.lastId }).from(jobs).where(isThisJob);
  if (!job?.lastId && !(await takeTurn(db, JOB, SWEEP_INTERVAL_MS))) return;
  const lastId = await inBatches((after) => sweep(db, after), job?.lastId ?? undefined);
  await db
    .update(jobs)
    .set({ lastId: lastId ?? null })
    .where(isThisJob);
}

async function sweep(db: Database, after = ""): Promise<string | undefined> {
  const batch = await db
    .select({ id: users.id, isEmpty: sql<boolean>`${isEmptyGuest}` })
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
  // A payment or a cart needs a share of this lock, so none can be added after the second look.
  await tx
    .select({ id: customers.id })
    .from(customers)
    .where(isAnyOf(customers.firstUserId, userIds))
    .for("update");
  const guests = await tx
    .select({ userId: users.id, customerId: customers.id })
    .from(users)
    .leftJoin(customers, eq(customers.firstUserId, users.id))
    .where(and(isAnyOf(users.id, userIds), isEmptyGuest));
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
