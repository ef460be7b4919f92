import type { OrderSummary } from "@/app/_lib/api";

/** Someone who doubts that a payment worked starts over within minutes, not days. */
const REPEAT_WINDOW_MS = 60 * 60_000;

export interface Purchase {
  orderId: string;
  contents: string;
  isProcessing: boolean;
}

/** Equal for two carts or orders that hold the same things. */
export function contentsOf(lines: { productId: string; quantity: number }[]): string {
  return lines
    .map((line) => `${line.quantity}×${line.productId}`)
    .sort()
    .join();
}

/** An idempotency key cannot tell a mistaken second purchase from a deliberate one, so the checkout asks. */
export function recentPurchases(orders: OrderSummary[], now: number): Purchase[] {
  return orders
    .filter(
      (it) =>
        (it.status === "paid" || it.isProcessing) &&
        now - Date.parse(it.createdAt) < REPEAT_WINDOW_MS,
    )
    .map((it) => ({
      orderId: it.id,
      contents: contentsOf(it.lines),
      isProcessing: it.isProcessing,
    }));
}
