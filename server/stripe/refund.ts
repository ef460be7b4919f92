import type Stripe from "stripe";

export interface StripeRefund {
  id: string;
  amount: number;
  /** `succeeded` can still become `failed`, for about 30 days. */
  status: "pending" | "succeeded" | "failed";
  failureReason: string | null;
  /** Our row's id. Absent from a refund that was made in Stripe's dashboard. */
  refundId: string | undefined;
  intentId: string | undefined;
  metadata: Stripe.Metadata;
  /** In seconds, on Stripe's clock. */
  created: number;
}

export function toRefund(refund: Stripe.Refund): StripeRefund {
  const hasFailed = refund.status === "failed" || refund.status === "canceled";
  const unfailedStatus = refund.status === "succeeded" ? "succeeded" : "pending";
  return {
    id: refund.id,
    amount: refund.amount,
    status: hasFailed ? "failed" : unfailedStatus,
    failureReason: hasFailed ? (refund.failure_reason ?? refund.status) : null,
    refundId: refund.metadata?.refund_id,
    intentId: idOf(refund.payment_intent),
    metadata: refund.metadata ?? {},
    created: refund.created,
  };
}

export function idOf(reference: string | { id: string } | null): string | undefined {
  return typeof reference === "string" ? reference : reference?.id;
}
