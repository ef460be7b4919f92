import { and, eq, isNull, not, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { fromNow, onlyRow, prepared } from "../db/sql";
import { resolveAlarms } from "./alarms";
import type { PaymentDependencies } from "./dependencies";
import { isSwept } from "./installation";
import type { FailureReason } from "./outcome";
import { isBeingReturned, type Payment, payments } from "./schema";

// Each change to a payment is a conditional update, so any number of workers may race on one.
// Each returns the row as it then stands, whoever won.

export async function findPayment(db: Database, id: string): Promise<Payment | undefined> {
  const [payment] = await prepared(db.select().from(payments).where(eq(payments.id, id)));
  return payment;
}

export async function findPaymentByIntent(
  db: Database,
  intentId: string,
): Promise<Payment | undefined> {
  const [payment] = await prepared(
    db.select().from(payments).where(eq(payments.intentId, intentId)),
  );
  return payment;
}

export async function reload(db: Database, { id }: Payment): Promise<Payment> {
  return onlyRow(await prepared(db.select().from(payments).where(eq(payments.id, id))));
}

/**
 * Changes a payment that is pending, or one that the caller knows to be processing. A method that
 * the caller has read from Stripe is stored with it, which saves a commit.
 */
export async function updateUnsettled(
  db: Database,
  payment: Pick<Payment, "id"> & Partial<Pick<Payment, "status" | "method">>,
  condition: SQL,
  changes: PgUpdateSetSource<typeof payments>,
): Promise<Payment | undefined> {
  const status = payment.status === "processing" ? "processing" : "pending";
  const [updated] = await prepared(
    db
      .update(payments)
      .set({ method: payment.method ?? undefined, ...changes })
      .where(and(eq(payments.id, payment.id), eq(payments.status, status), condition))
      .returning(),
  );
  return updated;
}

/** A failure that rests on there being no intent must lose to a worker that has just attached one. */
const hasSameIntent = ({ intentId }: Payment) =>
  sql`${payments.intentId} is not distinct from ${intentId}`;

/**
 * An update that a lost commit could make wrong, since a forgotten charge may be this payment's or
 * its cart's. If a sweep is due, it runs instead and the row is returned unchanged.
 */
async function decide(
  { db, sweep }: PaymentDependencies,
  payment: Payment,
  condition: SQL,
  changes: PgUpdateSetSource<typeof payments>,
): Promise<Payment> {
  const updated = await updateUnsettled(db, payment, sql`${condition} and ${isSwept}`, changes);
  if (updated) return updated;
  await sweep();
  return reload(db, payment);
}

/** The caller's row has no intent, or one that it knows to be canceled. */
export const attachIntent = (deps: PaymentDependencies, payment: Payment, intentId: string) =>
  decide(deps, payment, hasSameIntent(payment), { intentId });

export const giveUp = (deps: PaymentDependencies, payment: Payment, cancelReason: FailureReason) =>
  decide(deps, payment, sql`${payments.cancelReason} is null`, {
    cancelReason,
    // Its next check may be hours away, and the cancel that follows may fail.
    nextCheckAt: sql`least(${payments.nextCheckAt}, now() + interval '30 seconds')`,
  });

/** For a payment that the sweep has stopped, when its request is sent again. */
export async function carryOn(db: Database, payment: Payment): Promise<Payment> {
  if (payment.cancelReason !== "interrupted") return payment;
  const isInterrupted = eq(payments.cancelReason, "interrupted");
  const resumed = await updateUnsettled(db, payment, isInterrupted, { cancelReason: null });
  return resumed ?? reload(db, payment);
}

/** Notes whose turn it is. With `recheckMs`, the reconciler leaves the payment for that long. */
export async function noteWait(
  db: Database,
  payment: Payment,
  { isChallenged, recheckMs }: { isChallenged: boolean; recheckMs?: number },
) {
  const changes = { isChallenged, nextCheckAt: recheckMs ? fromNow(recheckMs) : undefined };
  // A payment that someone has given up meanwhile must be checked soon.
  const isUnchanged = sql`${payments.cancelReason} is not distinct from ${payment.cancelReason}`;
  return (await updateUnsettled(db, payment, isUnchanged, changes)) ?? reload(db, payment);
}

/** The bank has the debit. A cancel that was asked for has come too late, and is forgotten. */
export async function acceptDebit(
  { db, timeline, onAccepted }: PaymentDependencies,
  payment: Payment,
  recheckMs: number,
): Promise<Payment> {
  const accepted = await db.transaction(async (tx) => {
    const updated = await updateUnsettled(tx, payment, hasSameIntent(payment), {
      ...{ status: "processing", acceptedAt: sql`now()`, nextCheckAt: fromNow(recheckMs) },
      ...{ cancelReason: null, isChallenged: false },
    });
    if (updated) await onAccepted(tx, updated);
    return updated;
  });
  if (!accepted) return reload(db, payment);
  timeline.record(payment.id, { kind: "debit_accepted" });
  return accepted;
}

interface Ending extends Partial<Pick<Payment, "chargeId" | "cancelReason">> {
  status: "succeeded" | "failed";
  isAccepted?: boolean;
}

export async function settle(
  { db, timeline, onSettled }: PaymentDependencies,
  payment: Payment,
  { isAccepted, ...ending }: Ending,
): Promise<Payment> {
  // The review of a charge is out of date once another has found a refund or a dispute. A worker
  // that read the row before a failover has made none.
  const hasSameReview = payment.reviewReason
    ? eq(payments.checks, payment.checks)
    : isNull(payments.reviewReason);
  // Once staff have asked to refund a charge under review, it must not become a sale.
  const mayEnd = ending.status === "succeeded" ? not(isBeingReturned) : sql`true`;
  const isUnchanged = sql`${hasSameIntent(payment)} and ${hasSameReview} and ${mayEnd}`;
  const settled = await db.transaction(async (tx) => {
    const changes = { ...ending, settledAt: sql`now()` };
    const updated = await updateUnsettled(tx, payment, isUnchanged, changes);
    if (!updated) return undefined;
    await onSettled(tx, updated, { isAccepted });
    if (updated.reviewReason) await resolveAlarms(tx, payment.id);
    return updated;
  });
  if (!settled) return reload(db, payment);
  timeline.record(payment.id, { kind: "settled", outcome: ending.status });
  return settled;
}
