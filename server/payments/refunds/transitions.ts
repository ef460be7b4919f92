import { randomUUID } from "node:crypto";
import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import type { RefundLine, Units } from "@/lib/units";
import type { Database } from "../../db/client";
import { onlyRow } from "../../db/sql";
import { unpackRecord } from "../../stripe/metadata";
import type { StripeRefund } from "../../stripe/refund";
import type { PaymentDependencies } from "../dependencies";
import { type Payment, payments, type Refund, refunds } from "../schema";

// A payment's refunds change one at a time, under a lock on the payment.

export function readRefunds(db: Database, paymentId: string) {
  return db
    .select()
    .from(refunds)
    .where(eq(refunds.paymentId, paymentId))
    .orderBy(refunds.createdAt);
}

export async function reloadRefund(db: Database, id: string): Promise<Refund> {
  return onlyRow(await db.select().from(refunds).where(eq(refunds.id, id)));
}

export async function lockPayment(tx: Database, paymentId: string): Promise<Payment | undefined> {
  const [payment] = await tx
    .select()
    .from(payments)
    .where(eq(payments.id, paymentId))
    .for("no key update");
  return payment;
}

/** Committed before each send, so that any worker can tell a first send from a resend. */
export async function countSend(db: Database, { id }: Refund): Promise<Refund | undefined> {
  const [counted] = await db
    .update(refunds)
    .set({ sends: sql`${refunds.sends} + 1` })
    .where(and(eq(refunds.id, id), eq(refunds.status, "pending")))
    .returning();
  return counted;
}

type Ending = { status: "succeeded" | "failed"; failureReason?: string | null };

/** Settles a refund that Stripe does not have, unless it has been sent again since it was read. */
export function settleUnsent(
  deps: PaymentDependencies,
  payment: Payment,
  refund: Refund,
  ending: Ending,
) {
  return changeRefunds(deps, payment, async (tx, settle) => {
    const current = onlyRow(
      await tx.select().from(refunds).where(eq(refunds.id, refund.id)).for("no key update"),
    );
    const isUnchanged =
      current.status === "pending" && current.sends === refund.sends && !current.stripeRefundId;
    if (isUnchanged) await settle(current, ending);
  });
}

const refundRecord = z.object({
  creditAmount: z.int().min(0),
  lines: z.array(z.custom<RefundLine>()),
  restock: z.array(z.custom<Units>()),
  staffEmail: z.string().nullable(),
});

/** One made in Stripe's dashboard, or one of ours whose row was lost, which gets its own id back. */
async function importRefund(
  deps: PaymentDependencies,
  tx: Database,
  payment: Payment,
  { id: stripeRefundId, refundId, amount: cardAmount, metadata }: StripeRefund,
  earlier: Refund[],
): Promise<Refund> {
  const record = refundRecord.safeParse(unpackRecord(metadata)).data;
  const lostId = earlier.some((it) => it.id === refundId)
    ? undefined
    : z.uuid().safeParse(refundId).data;
  const contents = record && lostId && (await deps.onForgottenRefund(tx, payment, record, earlier));
  const row = {
    id: lostId ?? randomUUID(),
    paymentId: payment.id,
    cardAmount,
    stripeRefundId,
    sends: 1,
  };
  const refund = onlyRow(
    await tx
      .insert(refunds)
      .values({ ...row, ...contents })
      .returning(),
  );
  await deps.onRefundOpened(tx, payment, refund);
  return refund;
}

const PROGRESS = ["pending", "succeeded", "failed"];

/** Records what Stripe showed. Any number may do so in any order: a status only moves forward. */
export async function recordStripeRefunds(
  deps: PaymentDependencies,
  payment: Payment,
  seen: StripeRefund[],
) {
  // One transaction each. Together they could lock a product before a wallet, and deadlock with a checkout.
  for (const stripeRefund of seen) {
    const { id: stripeRefundId, refundId, status, failureReason } = stripeRefund;
    await changeRefunds(deps, payment, async (tx, settle) => {
      const rows = await readRefunds(tx, payment.id);
      let row = rows.find((it) => it.stripeRefundId === stripeRefundId);
      const awaited = rows.find(
        (it) => it.id === refundId && it.status === "pending" && !it.stripeRefundId,
      );
      if (!row && awaited) {
        await tx.update(refunds).set({ stripeRefundId }).where(eq(refunds.id, awaited.id));
        row = Object.assign(awaited, { stripeRefundId });
      } else if (!row) {
        row = await importRefund(deps, tx, payment, stripeRefund, rows);
      }
      if (status !== "pending" && PROGRESS.indexOf(status) > PROGRESS.indexOf(row.status)) {
        await settle(row, { status, failureReason });
      }
    });
  }
}

async function changeRefunds(
  { db, timeline, onRefundSettled }: PaymentDependencies,
  payment: Payment,
  change: (
    tx: Database,
    settle: (refund: Refund, ending: Ending) => Promise<void>,
  ) => Promise<void>,
): Promise<void> {
  const settled: Refund[] = [];
  await db.transaction(async (tx) => {
    await lockPayment(tx, payment.id);
    await change(tx, async ({ id }, ending) => {
      const succeededAt = ending.status === "succeeded" ? sql`now()` : undefined;
      const refund = onlyRow(
        await tx
          .update(refunds)
          .set({ ...ending, succeededAt })
          .where(eq(refunds.id, id))
          .returning(),
      );
      await onRefundSettled(tx, payment, refund);
      settled.push(refund);
    });
  });
  for (const { id: refundId, status: outcome } of settled) {
    timeline.record(payment.id, { kind: "refund_settled", refundId, outcome });
  }
}
