import { z } from "zod";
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
  token_invalid: "Those card details can no longer be used. Please enter them again.",
  amount_too_small: "That amount is too small for a card payment. You have not been charged.",
  amount_too_large: "That amount is too large for this card. You have not been charged.",
  provider_error: "The payment could not be processed. You have not been charged.",
  canceled: "The payment was canceled. You have not been charged.",
  canceled_by_shop: "The shop canceled this order. You have not been charged.",
  refunded: "We could not complete this order, and have returned the payment to your card in full.",
  interrupted: "The payment was interrupted. You have not been charged.",
  hold_released:
    "The payment was left unfinished for over 5 minutes, and another customer wanted its goods or its discount code. You have not been charged.",
  expired: "The payment took too long and was canceled. You have not been charged.",
};

export type FailureReason = keyof typeof MESSAGES;

/** Any other decline is shown as a plain one: "stolen card" would tell a thief too much. */
const REASONS_BY_CODE: Record<string, FailureReason> = {
  insufficient_funds: "insufficient_funds",
  expired_card: "expired_card",
  incorrect_cvc: "incorrect_cvc",
  processing_error: "processing_error",
  authentication_failure: "authentication_failed",
  payment_intent_authentication_failure: "authentication_failed",
  payment_intent_confirmation_token_invalid: "token_invalid",
  resource_missing: "token_invalid",
  amount_too_small: "amount_too_small",
  amount_too_large: "amount_too_large",
};

export function failureReasonOf({ type, code = "", declineCode = "" }: StripeProblem) {
  const fallback: FailureReason = type === "card_error" ? "declined" : "provider_error";
  return REASONS_BY_CODE[declineCode] ?? REASONS_BY_CODE[code] ?? fallback;
}

export function describeFailure(reason: FailureReason | null) {
  return { reason: reason ?? "canceled", message: MESSAGES[reason ?? "canceled"] };
}

export function paymentFailed(payment?: {
  id: string;
  orderId: string;
  cancelReason: FailureReason | null;
}): Refusal {
  const { reason, message } = describeFailure(payment?.cancelReason ?? null);
  return new Refusal("PAYMENT_REQUIRED", message, {
    reason,
    orderId: payment?.orderId ?? null,
    paymentId: payment?.id ?? null,
  });
}

export const paymentAnswer = z.object({
  orderId: z.string(),
  paymentId: z.string(),
  status: z.enum(["succeeded", "requires_action", "pending"]),
  clientSecret: z.string().optional(),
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

export function outcomeOf({
  payment,
  clientSecret,
}: {
  payment: Payment;
  clientSecret?: string;
}): PaymentOutcome {
  if (payment.status === "failed") return failedOutcome(payment);
  const ids = { orderId: payment.orderId, paymentId: payment.id };
  return clientSecret
    ? { ...ids, status: "requires_action", clientSecret }
    : { ...ids, status: payment.status };
}

export function failedOutcome(payment?: Payment): PaymentOutcome {
  return {
    orderId: payment?.orderId ?? null,
    paymentId: payment?.id ?? null,
    status: "failed",
    ...describeFailure(payment?.cancelReason ?? null),
  };
}
