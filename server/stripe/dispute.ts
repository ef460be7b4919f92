import type Stripe from "stripe";

export interface StripeDispute {
  id: string;
  amount: number;
  status: string;
  reason: string;
  /** What has left the balance and not come back, without fees. Null until Stripe shows that. */
  withdrawn: number | null;
}

export function toDispute(dispute: Stripe.Dispute): StripeDispute {
  const { id, amount, status, reason } = dispute;
  return { id, amount, status, reason, withdrawn: withdrawnBy(dispute) };
}

/**
 * The status does not tell: a prevented dispute may or may not have repaid the cardholder, and a
 * lost one may have been won in part.
 */
function withdrawnBy({ amount, currency, status, balance_transactions }: Stripe.Dispute) {
  const moves = balance_transactions.filter((it) => it.reporting_category !== "fee");
  const withdrawal = moves.find((it) => it.amount < 0);
  if (!withdrawal) return status === "prevented" ? 0 : null;
  const held = Math.max(-moves.reduce((sum, it) => sum + it.amount, 0), 0);
  if (withdrawal.currency === currency) return Math.min(held, amount);
  // The balance is in another currency, and a win can come back at another rate than it left at.
  if (status === "won" && moves.some((it) => it.amount > 0)) return 0;
  return Math.min(Math.round((amount * held) / -withdrawal.amount), amount);
}

/** What a dispute has returned to the cardholder for good. An open one can still be won. */
export function repaidBy({ status, amount, withdrawn }: StripeDispute): number {
  return status === "lost" || status === "prevented" ? (withdrawn ?? amount) : 0;
}
