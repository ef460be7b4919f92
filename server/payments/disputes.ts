import { and, eq, isNull, lt, sql } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import { rulesOf } from "@/lib/payment-methods";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import type { StripeDispute } from "../stripe/dispute";
import { askStripe } from "./advance";
import { readClock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { lockPayment } from "./refunds/transitions";
import { disputes, type Payment, payments } from "./schema";

/** An inquiry has taken nothing yet, and a refund is the usual way to end it. */
const isChargeback = sql`(${disputes.status} not in ('won', 'prevented') and ${disputes.status} not like 'warning%')`;

/** What the bank holds of a dispute's amount. */
export const takenByDispute =
  sql`coalesce(${disputes.withdrawn}, case when ${isChargeback} then ${disputes.amount} else 0 end)`.mapWith(
    Number,
  );

/** A refund on top of a chargeback, even as credit, would return the money twice. */
export async function hasBlockingDispute(db: Database, paymentId: string): Promise<boolean> {
  const isBlocking = sql`(${isChargeback} or ${takenByDispute} > 0)`;
  return (await db.$count(disputes, and(eq(disputes.paymentId, paymentId), isBlocking))) > 0;
}

/** Stores the dispute as Stripe has it now, and tells staff of each new status. False if unreadable. */
export async function syncDispute(deps: PaymentDependencies, payment: Payment, disputeId: string) {
  const { db, stripe, outbox } = deps;
  // A dispute's status can move both ways, so of two racing reads the one that began later wins.
  const readAt = (await readClock(db))();
  const outcome = await askStripe(deps, payment.id, "retrieve_dispute", () =>
    stripe.retrieveDispute(disputeId),
  );
  if (outcome.kind !== "ok") return false;
  const dispute = { ...outcome.value, paymentId: payment.id, readAt };

  await db.transaction(async (tx) => {
    await lockPayment(tx, payment.id);
    const { count: isNew } = await tx.insert(disputes).values(dispute).onConflictDoNothing();
    const [older] = await tx
      .select()
      .from(disputes)
      .where(and(eq(disputes.id, disputeId), lt(disputes.readAt, readAt)));
    if (older) await tx.update(disputes).set(dispute).where(eq(disputes.id, disputeId));
    if (!isNew && !older) return;
    const { taken } = onlyRow(
      await tx.select({ taken: takenByDispute }).from(disputes).where(eq(disputes.id, disputeId)),
    );
    await deps.onDisputeChanged(tx, payment, { id: disputeId, taken });
    if (older?.status === dispute.status) return;
    const { subject, text } = describeDispute(payment, dispute, taken);
    const link = outbox.link(`/admin/orders/${payment.orderId}`);
    await outbox.queueForStaff(tx, { subject, body: `${text}\n\n${link}` });
  });
  return true;
}

/** Stripe reports a returned debit as a dispute, but no evidence can reverse it. */
function describeDispute(payment: Payment, dispute: StripeDispute, taken: number) {
  const { id, status, reason } = dispute;
  const { flow, name } = rulesOf(payment.method);
  const amount = formatMoney(dispute.amount, payment.currency);
  const cause = `The bank's reason is "${reason}".`;
  if (flow === "debit" && taken > 0) {
    return {
      subject: `Debit of ${amount} returned`,
      text: `The customer's bank has taken back this ${name} (${id}). ${cause} A return cannot be appealed, so take up anything that you are owed with the customer.`,
    };
  }
  const action = status.endsWith("needs_response") ? "Answer" : "You can read";
  return {
    subject: `Dispute over ${amount}: ${status.replaceAll("_", " ")}`,
    text: `${cause} ${action} ${id} in Stripe's dashboard.`,
  };
}

/** A prevented dispute that was stored with only its status may have cost money, and gets no more events. */
export async function completeDisputes(deps: PaymentDependencies): Promise<void> {
  const rows = await deps.db
    .select({ id: disputes.id, payment: payments })
    .from(disputes)
    .innerJoin(payments, eq(payments.id, disputes.paymentId))
    .where(and(eq(disputes.status, "prevented"), isNull(disputes.withdrawn)));
  for (const { id, payment } of rows) await syncDispute(deps, payment, id);
}
