import { and, eq, lt, sql } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import type { Database } from "../db/client";
import { readClock } from "../db/clock";
import { askStripe } from "./advance";
import type { PaymentDependencies } from "./dependencies";
import { lockPayment } from "./refunds/transitions";
import { disputes, type Payment } from "./schema";

/** An inquiry has taken nothing yet, and a refund is the usual way to end it. */
export const tookTheMoney = sql<boolean>`${disputes.status} not in ('won', 'prevented') and ${disputes.status} not like 'warning%'`;

/** A refund on top of a chargeback, even as credit, would return the money twice. */
export async function hasBlockingDispute(db: Database, paymentId: string): Promise<boolean> {
  return (await db.$count(disputes, and(eq(disputes.paymentId, paymentId), tookTheMoney))) > 0;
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
    const isTaken = (await tx.$count(disputes, and(eq(disputes.id, disputeId), tookTheMoney))) > 0;
    await deps.onDisputeChanged(tx, payment, { ...dispute, isTaken });
    if (older?.status === dispute.status) return;
    await outbox.queueForStaff(tx, {
      subject: `Dispute over ${formatMoney(dispute.amount, payment.currency)}: ${dispute.status.replaceAll("_", " ")}`,
      body: `The bank's reason is "${dispute.reason}". Answer ${disputeId} in Stripe's dashboard.\n\n${outbox.link(`/admin/orders/${payment.orderId}`)}`,
    });
  });
  return true;
}
