import type { OrderSummary } from "@/app/_lib/api";

/** A free order has had its whole total back too, without ever being refunded. */
export const isFullyRefunded = ({ refunded, total }: OrderSummary) =>
  refunded > 0 && refunded >= total;
