import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import type { PaymentDependencies } from "./dependencies";
import type { FailureReason } from "./failure";
import { type Payment, payments } from "./schema";

// Each change to a payment is a conditional update, so any number of workers may race on one.
// Each returns the row as it then stands, whoever won.

export async function findPayment(db: Database, id: string): Promise<Payment | undefined> {
  const [payment] = await db.select().from(payments).where(eq(payments.id, id));
  return payment;
}

export async function findPaymentByIntent(
  db: Database,
  intentId: string,
): Promise<Payment | undefined> {
  const [payment] = await db.select().from(payments).where(eq(payments.intentId, intentId));
  return payment;
}

export async function reload(db: Database, { id }: Payment): Promise<Payment> {
  return onlyRow(await db.select().from(payments).where(eq(payments.id, id)));
}

async function updatePending(
  db: Database,
  payment: Payment,
  condition: SQL,
  changes: PgUpdateSetSource<typeof payments>,
): Promise<Payment | undefined> {
  const [updated] = await db
    .update(payments)
    .set(changes)
    .where(and(eq(payments.id, payment.id), eq(payments.status, "pending"), condition))
    .returning();
  return updated;
}

/** A failure that rests on there being no intent must lose to a worker that has just attached one. */
const hasSameIntent = ({ intentId }: Payment) =>
  sql`${payments.intentId} is not distinct from ${intentId}`;

/** The caller's row has no intent, or one that it knows to be canceled. */
export async function attachIntent(db: Database, payment: Payment, intentId: string) {
  const updated = await updatePending(db, payment, hasSameIntent(payment), { intentId });
  return updated ?? reload(db, payment);
}

export async function giveUp(db: Database, payment: Payment, cancelReason: FailureReason) {
  const updated = await updatePending(db, payment, isNull(payments.cancelReason), { cancelReason });
  return updated ?? reload(db, payment);
}

export async function noteChallenge(db: Database, payment: Payment, isChallenged: boolean) {
  return (await updatePending(db, payment, sql`true`, { isChallenged })) ?? reload(db, payment);
}

export async function settle(
  { db, timeline, onSettled }: PaymentDependencies,
  payment: Payment,
  status: "succeeded" | "failed",
  chargeId?: string,
): Promise<Payment> {
  const settled = await db.transaction(async (tx) => {
    const changes = { status, chargeId, settledAt: sql`now()` };
    const updated = await updatePending(tx, payment, hasSameIntent(payment), changes);
    if (updated) await onSettled(tx, updated);
    return updated;
  });
  if (!settled) return reload(db, payment);
  timeline.record(payment.id, { kind: "settled", outcome: status });
  return settled;
}
