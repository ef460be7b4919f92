import type { StripeProblem } from "../../stripe/outcome";
import type { Refund } from "../schema";

/** Stripe keeps a key for 24 hours. After that a resend would be a second refund. */
export const REFUND_RESEND_WINDOW_MS = 23 * 3_600_000;

export interface RefundKnowledge {
  refund: Refund;
  /** The intent's refunds have been listed since the last send, and recorded. */
  isLookedUp?: boolean;
  /** How Stripe refused the last send. */
  refusal?: StripeProblem;
}

export type RefundStep = "send" | "lookUp" | "succeed" | "fail" | "askStaff" | "stop";

/** The whole refund protocol. Unlike an intent, a refund cannot be prepared first or canceled. */
export function nextRefundStep(
  { refund, isLookedUp, refusal }: RefundKnowledge,
  now: Date,
): RefundStep {
  if (refund.status !== "pending") return "stop";
  if (refund.cardAmount === 0) return "succeed";
  const isTooOld = now.getTime() - refund.createdAt.getTime() > REFUND_RESEND_WINDOW_MS;
  if (refund.sends === 0) return isTooOld ? "fail" : "send";

  if (!isLookedUp) return "lookUp";
  if (refund.stripeRefundId) return "stop";
  if (isTooOld) return "askStaff";
  if (!refusal) return "send";
  // A refusal speaks for one send only. A 401 or 403 does not even do that: it comes before the key
  // is looked up, and the SDK may have hidden a first try behind it.
  const isProof = refund.sends === 1 && [400, 402, 404].includes(refusal.status ?? 0);
  return isProof ? "fail" : "stop";
}
