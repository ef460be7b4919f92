const EXPLANATIONS: Record<string, string> = {
  // Stripe's reasons for a refund that it had accepted.
  expired_or_canceled_card: "The card has expired or been canceled.",
  lost_or_stolen_card: "The card was reported lost or stolen.",
  declined: "The customer's bank declined the refund.",
  insufficient_funds: "The shop's balance at Stripe stayed too low to cover it.",
  charge_for_pending_refund_disputed: "The customer disputed the payment meanwhile.",
  merchant_request: "The shop asked Stripe to stop it.",
  canceled: "It was canceled in Stripe's dashboard.",
  // Its refusals.
  charge_already_refunded: "The payment had already been refunded at Stripe.",
  charge_disputed: "The payment is disputed.",
  refund_disputed_payment: "The payment is disputed.",
  refused: "Stripe refused it.",
  // Our own.
  never_sent: "It could not be sent to Stripe within a day.",
  written_off: "Stripe had no trace of it, and staff wrote it off.",
};

/** A sentence for staff, in place of a refund's `failureReason`. */
export function explainRefundFailure(reason: string | null): string {
  return EXPLANATIONS[reason ?? ""] ?? "Stripe's dashboard may say why.";
}
