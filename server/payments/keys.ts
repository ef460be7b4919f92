import { and, eq, inArray, sql } from "drizzle-orm";
import { unionAll } from "drizzle-orm/pg-core";
import type { Customer } from "../auth/customers";
import type { Database } from "../db/client";
import { inOrder, onlyRow, prepared } from "../db/sql";
import { type KeyedRequest, keyReused, type ScopedKey } from "../idempotency/key";
import { idempotencyKeys } from "../idempotency/schema";
import { clockFrom } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { SweepIsDue, selectSweepState } from "./installation";
import { paymentKeys, payments, refunds } from "./schema";

// The permanent record of what each key did. It holds with no middleware in front.

/** A key with all of an account's customer ids, since any of them may have used it. */
export interface HeldKey {
  customerIds: string[];
  key: string;
}

const isHeld = ({ customerIds, key }: HeldKey) =>
  and(inArray(paymentKeys.customerId, customerIds), eq(paymentKeys.key, key));

/** Signing in between two tries must not change a key's scope. */
export async function findKeyOwner(db: Database, customer: Customer, key: string): Promise<string> {
  if (customer.ids.length === 1) return customer.id;
  const claims = db
    .select({ customerId: idempotencyKeys.scope, createdAt: idempotencyKeys.createdAt })
    .from(idempotencyKeys)
    .where(and(inArray(idempotencyKeys.scope, customer.ids), eq(idempotencyKeys.key, key)));
  const uses = db
    .select({
      customerId: sql<string>`${paymentKeys.customerId}::text`,
      createdAt: paymentKeys.createdAt,
    })
    .from(paymentKeys)
    .where(isHeld({ customerIds: customer.ids, key }));
  const [first] = await unionAll(claims, uses).orderBy(sql`2`).limit(1);
  return first?.customerId ?? customer.id;
}

/** Undefined for a key that was never used. One that was abandoned has a null payment. */
export async function findKeyUse(db: Database, held: HeldKey) {
  const [use] = await prepared(
    db
      .select({ fingerprint: paymentKeys.fingerprint, payment: payments, refund: refunds })
      .from(paymentKeys)
      .leftJoin(payments, eq(payments.id, paymentKeys.paymentId))
      .leftJoin(refunds, eq(refunds.id, paymentKeys.refundId))
      .where(isHeld(held))
      .orderBy(sql`${paymentKeys.paymentId} nulls last`)
      .limit(1),
  );
  return use;
}

/**
 * Makes a new key stand for `ids`, or returns its `earlier` use. The check for a sweep is in the same
 * transaction, so that no failover can come between the two.
 */
export async function bindKey(
  tx: Database,
  request: KeyedRequest,
  ids: { paymentId: string; refundId?: string },
) {
  const [state, { count: isNew }] = await inOrder(
    tx,
    selectSweepState(tx),
    tx
      .insert(paymentKeys)
      .values({ ...request, ...ids })
      .onConflictDoNothing(),
  );
  const { isSwept, nowMs } = onlyRow(state);
  if (!isSwept) throw new SweepIsDue();
  const clock = clockFrom(nowMs);
  if (isNew) return { clock };
  const earlier = await findKeyUse(tx, { customerIds: [request.customerId], key: request.key });
  if (!earlier) throw new Error("A key's permanent row has gone");
  // A key that was only ever abandoned has no request to compare with.
  if (earlier.fingerprint && earlier.fingerprint !== request.fingerprint) throw keyReused();
  return { clock, earlier };
}

/**
 * The payment that a key made before its guest signed in, if a lost commit hid that from
 * `findKeyOwner` and the sweep has restored it since. The key then stands for that payment.
 */
export async function takeOverKey(tx: Database, request: KeyedRequest, customerIds: string[]) {
  const others = customerIds.filter((id) => id !== request.customerId);
  if (others.length === 0) return undefined;
  const use = await findKeyUse(tx, { customerIds: others, key: request.key });
  if (!use?.payment) return undefined;
  if (use.fingerprint !== request.fingerprint) throw keyReused();
  await rebindKey(tx, request, use.payment.id);
  return use.payment;
}

export async function rebindKey(tx: Database, { customerId, key }: ScopedKey, paymentId: string) {
  await tx
    .update(paymentKeys)
    .set({ paymentId })
    .where(isHeld({ customerIds: [customerId], key }));
}

/**
 * Races with `bindKey` for the key's row, and if it wins the key can never move money. It closes the
 * key for each customer of the account, since a request from before the sign-in may be on its way.
 * A key with no row is bound to `joined`, the payment that it may have joined in a lost commit.
 */
export async function closeKey(
  { db, limits }: PaymentDependencies,
  held: HeldKey,
  joined?: { id: string },
) {
  const isUnused = !(await findKeyUse(db, held));
  // Closing a key that was never used writes a permanent row, so that alone is limited.
  if (isUnused) await limits.unusedKeys(String(held.customerIds[0]));
  const paymentId = isUnused ? joined?.id : undefined;
  const rows = held.customerIds.map((customerId) => ({ customerId, key: held.key, paymentId }));
  await db.insert(paymentKeys).values(rows).onConflictDoNothing();
  return findKeyUse(db, held);
}
