import type { Cart } from "./api";

/** Units that a payment holds come back if it fails, so a page that shows a shortage asks again. */
export const SHORTAGE_POLL_MS = 3000;

/** Why a line cannot be bought as it stands, if it cannot. */
export function describeShortage({
  isArchived,
  stock,
  quantity,
}: Pick<Cart["lines"][number], "isArchived" | "stock" | "quantity">): string | null {
  if (isArchived) return "No longer sold.";
  if (stock === null || quantity <= stock) return null;
  return stock > 0 ? `Only ${stock} left.` : "Sold out.";
}
