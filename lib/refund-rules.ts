import { formatMoney } from "./money";
import { rulesOf } from "./payment-methods";

// What a payment's method allows of a refund. The console checks it before the server does.

const DAY_MS = 86_400_000;

interface Dated {
  method: string | null;
  createdAt: Date;
  settledAt: Date | null;
}

/** A limit that the method does not have is null, and so is a bank's window that has closed. */
export function refundWindowsOf({ method, createdAt, settledAt }: Dated, now: Date) {
  const { refundDays, returnDays, unauthorizedReturnMonths: months } = rulesOf(method);
  // Stripe does not say on which day the bank debited the account, but it was no later than this.
  const debitedAt = settledAt ?? createdAt;
  const monthsLater = new Date(debitedAt).setUTCMonth(debitedAt.getUTCMonth() + (months ?? 0));
  const ifOpen = (endMs: number) => (endMs > now.getTime() ? new Date(endMs).toISOString() : null);
  const ageDays = Math.floor((now.getTime() - createdAt.getTime()) / DAY_MS);
  return {
    /** For a refund through Stripe, counting the day that has begun. */
    daysLeft: refundDays ? Math.min(Math.max(refundDays - ageDays, 0), refundDays) : null,
    returnableUntil: returnDays ? ifOpen(debitedAt.getTime() + returnDays * DAY_MS) : null,
    unauthorizedUntil: months ? ifOpen(monthsLater) : null,
  };
}

/** Why Stripe cannot refund `amount` of a payment, if it cannot. Store credit has no such rules. */
export function findRefundObstacle(
  payment: { method: string | null; amount: number; currency: string },
  amount: number,
  daysLeft: number | null,
) {
  if (amount === 0) return undefined;
  const { name, refundDays, isRefundedOnlyInFull } = rulesOf(payment.method);
  const instead = "Give store credit, or repay the customer in another way.";
  if (daysLeft === 0) {
    const message = `A payment by ${name} can be refunded for ${refundDays} days. ${instead}`;
    return { reason: "refund_too_late", message };
  }
  if (!isRefundedOnlyInFull || amount === payment.amount) return undefined;
  const whole = formatMoney(payment.amount, payment.currency);
  const message = `A payment by ${name} can be refunded only in full, which is ${whole}. ${instead}`;
  return { reason: "full_refund_only", message };
}

/** What refunds and chargebacks together have given the customer beyond what they paid. */
export function repaidTwice(order: { total: number; refunded: number; chargedBack: number }) {
  const { total, refunded, chargedBack } = order;
  return Math.min(Math.max(refunded + chargedBack - total, 0), refunded, chargedBack);
}
