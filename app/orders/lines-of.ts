import type { Line } from "@/app/_components/line-items";
import type { OrderSummary } from "@/app/_lib/api";

/** A top-up has no lines of its own, so it is shown as one. */
export function linesOf({ kind, lines, total }: OrderSummary): Line[] {
  if (kind !== "top_up") return lines;
  const name = "Store credit";
  return [
    { productId: kind, name, unitPrice: total, quantity: 1, pictureUrl: null, icon: "wallet" },
  ];
}
