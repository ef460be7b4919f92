import { RESEND_WINDOW_MS } from "@/lib/protocol";
import type { Intent } from "../stripe/intent";
import { type FailureReason, failureReasonOf } from "./outcome";
import type { Payment } from "./schema";

/** How long after the click a customer may take over 3-D Secure. */
export const CHALLENGE_WINDOW_MS = 30 * 60_000;

export type Step =
  | { do: "create" }
  | { do: "retrieve" | "confirm" | "cancel"; intentId: string }
  | { do: "giveUp"; reason: FailureReason }
  | { do: "succeed" | "fail" | "review" }
  /** It is the customer's turn. */
  | { do: "challenge" }
  /** The payment is final, or it is the bank's turn. */
  | { do: "stop" };

type PaymentFacts = Pick<
  Payment,
  | "status"
  | "intentId"
  | "cancelReason"
  | "createdAt"
  | "amount"
  | "currency"
  | "digest"
  | "reviewReason"
>;

/** Whether an intent is for the payment's amount and order. */
export function isExact(payment: PaymentFacts, { amount, currency, metadata }: Intent): boolean {
  const isSameOrder = !metadata.digest || metadata.digest === payment.digest;
  return amount === payment.amount && currency === payment.currency && isSameOrder;
}

/**
 * The whole payment protocol. `intent` is Stripe's latest word on the row's intent, if we have it.
 *
 * There are two ways to fail: with no intent in the row, since only that one is ever confirmed, or
 * with an intent that Stripe has canceled. A declined intent can still be charged.
 */
export function nextStep(payment: PaymentFacts, intent: Intent | undefined, now: Date): Step {
  if (payment.status !== "pending") return { do: "stop" };
  const { intentId, cancelReason } = payment;
  const ageMs = now.getTime() - payment.createdAt.getTime();
  const expire = { do: "giveUp", reason: "expired" } as const;

  if (!intentId) {
    if (cancelReason) return { do: "fail" };
    if (ageMs > RESEND_WINDOW_MS) return expire;
    return { do: payment.amount === 0 ? "succeed" : "create" };
  }
  if (intent?.id !== intentId) return { do: "retrieve", intentId };

  if (intent.status === "succeeded") {
    return { do: isExact(payment, intent) && !payment.reviewReason ? "succeed" : "review" };
  }
  if (intent.status === "canceled") return { do: "fail" };
  if (!intent.status.startsWith("requires_")) return { do: "stop" };

  if (cancelReason) return { do: "cancel", intentId };
  if (intent.status === "requires_action") {
    return ageMs > CHALLENGE_WINDOW_MS ? expire : { do: "challenge" };
  }
  if (intent.lastError) return { do: "giveUp", reason: failureReasonOf(intent.lastError) };
  return ageMs > RESEND_WINDOW_MS ? expire : { do: "confirm", intentId };
}
