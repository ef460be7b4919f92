import type { OrderSummary } from "@/app/_lib/api";
import { rulesOf } from "@/lib/payment-methods";

export const TONES = {
  good: "bg-brand-soft text-brand",
  waiting: "bg-wait-soft text-wait",
  problem: "bg-danger-soft text-danger",
  quiet: "bg-line/60 text-muted",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone, children }: { tone: Tone; children: string }) {
  return (
    <span
      className={`inline-block rounded-full px-2 py-0.5 text-xs font-medium whitespace-nowrap ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}

type Money = Pick<
  OrderSummary,
  "status" | "total" | "refunded" | "refunding" | "chargedBack" | "isCanceledByShop"
> &
  Partial<Pick<OrderSummary, "isProcessing" | "method">>;

/** Where an order's money is, in the same words for the customer and for staff. */
export function OrderBadge({ status, total, refunded, ...order }: Money) {
  if (order.isProcessing) return <Badge tone="waiting">Processing</Badge>;
  if (status === "pending") return <Badge tone="waiting">Confirming</Badge>;
  // A bank may still take the money of a redirect that was canceled, and return it days later.
  const mayHaveMoved = status === "canceled" && rulesOf(order.method).flow === "redirect";
  if (order.isCanceledByShop || mayHaveMoved) return <Badge tone="quiet">Canceled</Badge>;
  if (status === "canceled") return <Badge tone="quiet">Not charged</Badge>;
  if (order.chargedBack > 0) return <Badge tone="problem">Charged back</Badge>;
  if (order.refunding > 0) return <Badge tone="waiting">Refund pending</Badge>;
  if (refunded === 0) return <Badge tone="good">Paid</Badge>;
  return <Badge tone="quiet">{refunded < total ? "Partly refunded" : "Refunded"}</Badge>;
}
