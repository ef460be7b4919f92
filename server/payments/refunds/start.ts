import { eq, inArray } from "drizzle-orm";
import { amountStep, formatMoney } from "@/lib/money";
import { findRefundObstacle, refundWindowsOf } from "@/lib/refund-rules";
import type { Database } from "../../db/client";
import { fromNow, onlyRow } from "../../db/sql";
import { type KeyedRequest, keyReused } from "../../idempotency/key";
import { preconditionFailed, Refusal } from "../../refusal";
import type { Clock } from "../clock";
import type { PaymentDependencies } from "../dependencies";
import { hasBlockingDispute } from "../disputes";
import { deriveId } from "../installation";
import { bindKey, type HeldKey } from "../keys";
import { type Payment, payments, type Refund, refunds } from "../schema";
import { refundSums } from "./sums";
import { lockPayment, readRefunds } from "./transitions";

export type RefundContents = Pick<Refund, "lines" | "restock"> & { amount: number };

export interface RefundRequest {
  paymentId: string;
  /** `original` returns to the card what came from it, and then to the wallet. */
  destination: "original" | "credit";
  /** What the sender saw as refunded or on its way. */
  expectedRefunded?: number;
  staffEmail: string | null;
  /** How much, and for what. Runs only for a new refund, under the lock on its payment. */
  describe(tx: Database, payment: Payment, earlier: Refund[]): Promise<RefundContents>;
}

export const REFUNDED_IN_FULL = "This payment has been refunded in full.";

const refundIdOf = (installationId: string, customerId: string, key: string) =>
  deriveId(installationId, "refund", customerId, key);

export const selectWithPayment = (db: Database, refundIds: string[]) =>
  db
    .select({ payment: payments, refund: refunds })
    .from(refunds)
    .innerJoin(payments, eq(payments.id, refunds.paymentId))
    .where(inArray(refunds.id, refundIds));

/** By its id, for a refund whose key was lost with its row, and which Stripe has brought back. */
export async function findRefundOfKey(installationId: string, db: Database, held: HeldKey) {
  const ids = held.customerIds.map((customerId) =>
    refundIdOf(installationId, customerId, held.key),
  );
  const [found] = await selectWithPayment(db, ids);
  return found;
}

/** Returns the key's refund: the one it had, or a new one with its amount reserved. */
export async function startRefund(
  deps: PaymentDependencies,
  tx: Database,
  request: KeyedRequest,
  { paymentId, destination, expectedRefunded, staffEmail, describe }: RefundRequest,
): Promise<{ payment: Payment; refund: Refund; clock: Clock }> {
  const refundId = refundIdOf(deps.installationId, request.customerId, request.key);
  const { clock, earlier } = await bindKey(tx, request, { paymentId, refundId });
  if (earlier?.payment && earlier.refund) {
    return { payment: earlier.payment, refund: earlier.refund, clock };
  }
  const payment = await lockPayment(tx, paymentId);
  // Under the lock, or this very refund could come back from Stripe and be counted against itself.
  const [imported] = await selectWithPayment(tx, [refundId]);
  if (imported && imported.payment.id !== paymentId) throw keyReused();
  if (imported) return { ...imported, clock };
  if (earlier) throw preconditionFailed("canceled", "This refund was canceled before it started.");

  if (!payment)
    throw new Refusal("NOT_FOUND", "That payment was not found.", { reason: "unknown_payment" });
  if (payment.status === "pending" && payment.reviewReason) throw underReview();
  if (payment.cancelReason === "refunded") {
    throw preconditionFailed("not_paid", REFUNDED_IN_FULL);
  }
  if (payment.status !== "succeeded") {
    throw preconditionFailed("not_paid", `A ${payment.status} payment cannot be refunded.`);
  }
  const show = (value: number) => formatMoney(value, payment.currency);
  const earlierRefunds = await readRefunds(tx, paymentId);
  const { reserved, refundable, refundableToCard } = refundSums(payment, earlierRefunds);
  if (expectedRefunded !== undefined && expectedRefunded !== reserved) {
    throw preconditionFailed(
      "refunded_changed",
      `The refunded total has changed to ${show(reserved)} since you looked. This refund was not made.`,
    );
  }
  const { amount, lines, restock } = await describe(tx, payment, earlierRefunds);
  if (amount > refundable) {
    throw preconditionFailed("over_refundable", `Only ${show(refundable)} is left to refund.`);
  }
  if (amount % amountStep(payment.currency)) {
    throw preconditionFailed(
      "uneven_amount",
      `A refund must be a multiple of ${show(amountStep(payment.currency))}.`,
    );
  }
  if (await hasBlockingDispute(tx, paymentId)) {
    throw preconditionFailed(
      "disputed",
      "This payment is disputed, and the bank has taken it back.",
    );
  }

  const cardAmount = destination === "original" ? Math.min(amount, refundableToCard) : 0;
  // Stripe would refuse it too, but only after the refund had taken its units off the order.
  const obstacle = findRefundObstacle(
    payment,
    cardAmount,
    refundWindowsOf(payment, clock()).daysLeft,
  );
  if (obstacle) throw preconditionFailed(obstacle.reason, obstacle.message);
  const refund = onlyRow(
    await tx
      .insert(refunds)
      .values({
        ...{ id: refundId, paymentId, lines, restock, staffEmail },
        ...{ cardAmount, creditAmount: amount - cardAmount },
        nextCheckAt: fromNow(deps.config.idempotency.leaseMs),
      })
      .returning(),
  );
  await deps.onRefundOpened(tx, payment, refund);
  return { payment, refund, clock };
}

/** Not final: a forgotten payment's refunds are forgotten too, and come back once it is accepted. */
export const underReview = () =>
  new Refusal("CONFLICT", "Accept or cancel this order first. Its charge is under review.", {
    reason: "under_review",
    retryAfterSeconds: 5,
  });
