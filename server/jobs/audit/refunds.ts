import { eq, inArray, sql } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import type { Database } from "../../db/client";
import { isAnyOf, onlyRow } from "../../db/sql";
import { payments, refunds } from "../../payments/schema";
import type { StripeRefund } from "../../stripe/refund";
import type { AuditDependencies, Difference } from "./audit";
import { MAX_IN_GRACE, waitForReconciler } from "./grace";
import { pagesOf, readPatiently, secondsBefore } from "./stripe-reads";
import { createTally } from "./tally";

/** A refund that has succeeded can fail for about 30 days. */
const LIST_OVERLAP_MS = 35 * 24 * 3_600_000;

/** Every refund at Stripe of one of our charges must have its row, and the reverse. */
export async function* auditRefunds(deps: AuditDependencies): AsyncGenerator<Difference> {
  const { db, stripe, mode, since, onProgress } = deps;
  const { now } = onlyRow(await db.execute<{ now: string }>(sql`select now()::text`));
  const isExpected = sql`${refunds.cardAmount} > 0 and ${refunds.succeededAt} < ${now}
    and ${refunds.succeededAt} >= ${since?.toISOString() ?? "-infinity"}
    and exists (select from ${payments} where payments.id = refunds.payment_id and payments.mode = ${mode})`;
  const listFrom = secondsBefore(since, LIST_OVERLAP_MS);
  const tally = createTally(db, refunds.id, isExpected);
  const inFlight: StripeRefund[] = [];
  let refundsRead = 0;

  for await (const page of pagesOf((after) => stripe.listRefunds(after, undefined, listFrom))) {
    const ids = page.map((refund) => refund.id);
    const expected = await db
      .select({ id: refunds.id })
      .from(refunds)
      .where(sql`${isAnyOf(refunds.stripeRefundId, ids)} and ${isExpected}`);
    for (const { id } of expected) tally.add(id);
    for (const { refund, difference } of await compare(db, page)) {
      if (inFlight.length < MAX_IN_GRACE) inFlight.push(refund);
      else yield difference;
    }
    refundsRead += page.length;
    onProgress(`${refundsRead} refunds read`);
  }

  const intentIds = inFlight.flatMap((it) => it.intentId ?? []);
  const theirPayments = db
    .select({ id: payments.id })
    .from(payments)
    .where(isAnyOf(payments.intentId, intentIds));
  await waitForReconciler(db, refunds, inArray(refunds.paymentId, theirPayments));
  for (const { id, intentId } of inFlight) {
    // Read afresh, since the row may be ahead of the page by now.
    for await (const page of pagesOf((after) => stripe.listRefunds(after, intentId))) {
      const current = page.filter((it) => it.id === id);
      for (const { difference } of await compare(db, current)) yield difference;
    }
  }

  for (const isInGroup of await tally.shortGroups()) {
    const rows = await db
      .select({ id: refunds.id, stripeRefundId: refunds.stripeRefundId, orderId: payments.orderId })
      .from(refunds)
      .innerJoin(payments, eq(payments.id, refunds.paymentId))
      .where(isInGroup);
    for (const { id, stripeRefundId, orderId } of rows) {
      if (stripeRefundId && (await readPatiently(() => stripe.retrieveRefund(stripeRefundId))))
        continue;
      const message = `Order ${orderId} shows a refund through Stripe that Stripe does not have.`;
      yield { kind: "refund_not_at_stripe", subject: id, message };
    }
  }
}

async function compare(db: Database, page: StripeRefund[]) {
  const intentIds = page.flatMap((it) => it.intentId ?? []);
  const refundIds = page.map((it) => it.id);
  const [ours, rows] = await Promise.all([
    db.select().from(payments).where(isAnyOf(payments.intentId, intentIds)),
    db.select().from(refunds).where(isAnyOf(refunds.stripeRefundId, refundIds)),
  ]);
  return page.flatMap((refund) => {
    const payment = ours.find((it) => it.intentId === refund.intentId);
    const row = rows.find((it) => it.stripeRefundId === refund.id);
    // `auditCharges` reports a charge that has no paid order.
    if (
      !payment ||
      payment.status === "failed" ||
      (payment.status === "pending" && payment.reviewReason)
    )
      return [];
    if (row?.status === refund.status && row.cardAmount === refund.amount) return [];
    const show = (amount: number) => formatMoney(amount, payment.currency);
    const recorded = row
      ? `has it as ${row.status} for ${show(row.cardAmount)}`
      : "has no record of it";
    const message = `Stripe has ${refund.id} as ${refund.status} for ${show(refund.amount)}, and order ${payment.orderId} ${recorded}.`;
    return { refund, difference: { kind: "refund_disagrees", subject: refund.id, message } };
  });
}
