import { findMisfit, rulesOf, UNNAMED_METHOD } from "@/lib/payment-methods";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import type { Intent } from "../stripe/intent";
import { type FailureReason, failureReasonOf } from "./outcome";
import { isUnsettled, type Payment } from "./schema";

/** Events bring the news about a debit, and Stripe meters reads. */
export const DEBIT_RECHECK_MS = 24 * 3_600_000;
/** A customer who has been at their bank for this long has probably left. */
const LONG_WAIT_MS = 3_600_000;

/** In a `challenge` it is the customer's turn. At a `stop` it is the bank's, or the payment is final. */
export type Wait = { recheckMs?: number } & ({ do: "challenge" } | { do: "stop" });

export type Step =
  | { do: "create" | "identify" }
  | { do: "retrieve" | "confirm" | "cancel"; intentId: string }
  | { do: "giveUp"; reason: FailureReason }
  | { do: "accept" | "succeed" | "fail" | "review" }
  | Wait;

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
  | "method"
  | "stripeParams"
>;

/** Whether an intent is for the payment's amount and order. */
export function isExact(payment: PaymentFacts, { amount, currency, metadata }: Intent): boolean {
  const isSameOrder = !metadata.digest || metadata.digest === payment.digest;
  return amount === payment.amount && currency === payment.currency && isSameOrder;
}

/** Why the payment's intent does not take its method, if that is known. */
export function whyNotAllowed(payment: PaymentFacts): FailureReason | undefined {
  const { method, stripeParams } = payment;
  const { allowed_payment_method_types: allowed, setup_future_usage: usage } = stripeParams.create;
  if (method === UNNAMED_METHOD) {
    return stripeParams.confirm.payment_method ? "saved_method_gone" : undefined;
  }
  if (!method || !allowed || allowed.includes(method)) return undefined;
  return findMisfit(method, { ...payment, savesMethod: Boolean(usage) }) ?? "method_off";
}

/**
 * The whole payment protocol. `intent` is Stripe's latest word on the row's intent, if we have it.
 *
 * There are two ways to fail: with no intent in the row, since only that one is ever confirmed, or
 * with an intent that Stripe has canceled. A declined intent can still be charged.
 */
export function nextStep(payment: PaymentFacts, intent: Intent | undefined, now: Date): Step {
  if (!isUnsettled(payment)) return { do: "stop" };
  const { intentId, cancelReason, method } = payment;
  const ageMs = now.getTime() - payment.createdAt.getTime();
  const giveUp = (reason: FailureReason) => ({ do: "giveUp", reason }) as const;

  if (!intentId) {
    if (cancelReason) return { do: "fail" };
    if (ageMs > RESEND_WINDOW_MS) return giveUp("expired");
    return { do: payment.amount === 0 ? "succeed" : "create" };
  }
  if (intent?.id !== intentId) return { do: "retrieve", intentId };
  const canBeCanceled = intent.status.startsWith("requires_");
  if (canBeCanceled && cancelReason) return { do: "cancel", intentId };

  const isUntried = canBeCanceled && intent.status !== "requires_action" && !intent.lastError;
  if (isUntried && payment.status === "pending") {
    if (ageMs > RESEND_WINDOW_MS) return giveUp("expired");
    if (!isExact(payment, intent)) return giveUp("provider_error");
    // A saved method is confirmed only once it is known to be the payer's own.
    if (!method && payment.stripeParams.confirm.payment_method) return { do: "identify" };
    const refusal = whyNotAllowed(payment);
    return refusal ? giveUp(refusal) : { do: "confirm", intentId };
  }

  // From here on, the waits and the words depend on the method.
  if (!method) return { do: "identify" };
  const { flow, customerWindowMs } = rulesOf(method);
  const isAsOrdered = isExact(payment, intent) && !payment.reviewReason;
  if (intent.status === "succeeded") return { do: isAsOrdered ? "succeed" : "review" };
  if (intent.status === "canceled") return { do: "fail" };
  if (intent.status === "processing" && flow === "debit") {
    const isNew = payment.status === "pending" && isAsOrdered;
    return isNew ? { do: "accept" } : { do: "stop", recheckMs: DEBIT_RECHECK_MS };
  }
  if (!canBeCanceled) return { do: "stop" };
  if (intent.status !== "requires_action") {
    return giveUp(intent.lastError ? failureReasonOf(intent.lastError, method) : "debit_failed");
  }
  const leftMs = customerWindowMs - ageMs;
  if (leftMs < 0) return giveUp("expired");
  const recheckMs = ageMs > LONG_WAIT_MS ? Math.ceil(Math.min(ageMs / 4, leftMs + 1)) : undefined;
  return { do: "challenge", recheckMs };
}
