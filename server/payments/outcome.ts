import { z } from "zod";
import { rulesOf, UNNAMED_METHOD } from "@/lib/payment-methods";
import { Refusal } from "../refusal";
import type { StripeProblem } from "../stripe/outcome";
import type { Payment } from "./schema";

const MESSAGES = {
  declined: "Your card was declined. You have not been charged.",
  insufficient_funds: "Your card has insufficient funds. You have not been charged.",
  expired_card: "Your card has expired. You have not been charged.",
  incorrect_cvc: "Your card's security code is incorrect. You have not been charged.",
  processing_error: "Your bank could not process the card. You have not been charged.",
  authentication_failed: "Your bank could not verify the payment. You have not been charged.",
  bank_refused: "The payment was not approved. You have not been charged.",
  debit_failed: "Your bank did not pay the direct debit. You have not been charged.",
  method_off: "This shop does not take that way to pay. You have not been charged.",
  method_currency: "That way to pay cannot be used in this currency. You have not been charged.",
  method_amount: "That way to pay cannot be used for this amount. You have not been charged.",
  method_not_savable: "That way to pay cannot be saved for next time. You have not been charged.",
  saved_method_gone: "That way to pay is not saved in your account. You have not been charged.",
  token_invalid: "Those payment details can no longer be used. Please enter them again.",
  amount_too_small: "That amount is too small to be charged. You have not been charged.",
  amount_too_large: "That amount is too large for this way to pay. You have not been charged.",
  provider_error: "The payment could not be processed. You have not been charged.",
  canceled: "The payment was canceled. You have not been charged.",
  canceled_by_shop: "The shop canceled this order. You have not been charged.",
  refunded: "We could not complete this order, and have returned the payment to you in full.",
  interrupted: "The payment was interrupted. You have not been charged.",
  hold_released:
    "The payment was left unfinished for over 5 minutes, and another customer wanted its goods or its discount code. You have not been charged.",
  expired: "The payment took too long and was canceled. You have not been charged.",
};

export type FailureReason = keyof typeof MESSAGES;

/** Why the shop stopped a payment that its customer could still have approved at their bank. */
const STOPPED_AT_BANK: Partial<Record<FailureReason, string>> = {
  canceled: "The payment was canceled",
  canceled_by_shop: "The shop canceled this order",
  interrupted: "The payment was interrupted",
  hold_released:
    "The payment was left unfinished for over 5 minutes, and another customer wanted its goods or its discount code. It was canceled",
  expired: "The payment took too long and was canceled",
};

/** Any other decline is shown as a plain one: "stolen card" would tell a thief too much. */
const REASONS_BY_CODE: Record<string, FailureReason> = {
  insufficient_funds: "insufficient_funds",
  expired_card: "expired_card",
  incorrect_cvc: "incorrect_cvc",
  processing_error: "processing_error",
  authentication_failure: "authentication_failed",
  payment_intent_authentication_failure: "authentication_failed",
  payment_intent_confirmation_token_invalid: "token_invalid",
  payment_intent_incompatible_payment_method: "method_off",
  resource_missing: "token_invalid",
  amount_too_small: "amount_too_small",
  amount_too_large: "amount_too_large",
};

/** `problem` is a refused call, or with no `status` the last error of an intent. */
export function failureReasonOf(problem: StripeProblem, method?: string | null): FailureReason {
  const { status = 402, type, code = "", declineCode = "" } = problem;
  const { flow } = rulesOf(method);
  if (code === "payment_intent_payment_attempt_expired") return "expired";
  if (status === 402 && flow !== "instant")
    return flow === "debit" ? "debit_failed" : "bank_refused";
  const fallback = type === "card_error" ? "declined" : "provider_error";
  return REASONS_BY_CODE[declineCode] ?? REASONS_BY_CODE[code] ?? fallback;
}

/** A bank may take the money of a redirect that was canceled, so that is never "not charged". */
export function describeFailure(payment?: Pick<Payment, "cancelReason" | "method">) {
  const reason = payment?.cancelReason ?? "canceled";
  const { flow, name } = rulesOf(payment?.method);
  const isUnnamed = payment?.method === UNNAMED_METHOD;
  const cause = (flow === "redirect" || isUnnamed) && STOPPED_AT_BANK[reason];
  if (!cause) return { reason, message: MESSAGES[reason] };
  return {
    reason: "canceled_at_bank",
    message: `${cause}, and we have received nothing. If you approve it with ${isUnnamed ? "your bank" : name}, or already have, the money may leave your account and come back within 7 working days.`,
  };
}

export function paymentFailed(payment?: Payment): Refusal {
  const { reason, message } = describeFailure(payment);
  return new Refusal("PAYMENT_REQUIRED", message, {
    reason,
    orderId: payment?.orderId ?? null,
    paymentId: payment?.id ?? null,
  });
}

export const paymentAnswer = z.object({
  orderId: z.string(),
  paymentId: z.string(),
  status: z
    .enum(["succeeded", "processing", "requires_action", "pending"])
    .describe("`processing` is a debit: the order is accepted, and the money takes days."),
  method: z.string().optional().describe("Stripe's name for the way to pay, once it is known."),
  clientSecret: z.string().optional(),
  redirectUrl: z.string().optional().describe("The bank's page, to send the customer to."),
  hasOtherDetails: z
    .literal(true)
    .optional()
    .describe("The cart already had this payment, and its details are not this request's."),
});

export type PaymentAnswer = z.infer<typeof paymentAnswer>;

export type PaymentOutcome =
  | PaymentAnswer
  | {
      orderId: string | null;
      paymentId: string | null;
      status: "failed";
      reason: string;
      message: string;
    };

/** What the customer needs to answer their bank. */
export type Challenge = Pick<PaymentAnswer, "clientSecret" | "redirectUrl">;

export function outcomeOf(progress: { payment: Payment; challenge?: Challenge }): PaymentOutcome {
  const { payment, challenge } = progress;
  if (payment.status === "failed") return failedOutcome(payment);
  return {
    ...{ orderId: payment.orderId, paymentId: payment.id },
    status: challenge ? "requires_action" : payment.status,
    ...(payment.method && { method: payment.method }),
    ...challenge,
  };
}

export function failedOutcome(payment?: Payment): PaymentOutcome {
  return {
    orderId: payment?.orderId ?? null,
    paymentId: payment?.id ?? null,
    status: "failed",
    ...describeFailure(payment),
  };
}
