import { eq, sql } from "drizzle-orm";
import { figuresOf, type Movement } from "@/lib/books";
import type { Database } from "../db/client";
import type { Payment } from "../payments/schema";
import { movements, orders } from "./schema";

/** Enters a movement in the books and in its order's totals. The caller has locked the payment. */
export async function recordMovement(
  tx: Database,
  { orderId, currency }: Pick<Payment, "orderId" | "currency">,
  movement: Movement & { sourceId: string },
): Promise<void> {
  const { refunded, chargedBack } = figuresOf([movement]);
  await tx.insert(movements).values({ ...movement, orderId, currency });
  if (refunded === 0 && chargedBack === 0) return;
  await tx
    .update(orders)
    .set({
      refunded: sql`${orders.refunded} + ${refunded}`,
      chargedBack: sql`${orders.chargedBack} + ${chargedBack}`,
    })
    .where(eq(orders.id, orderId));
}
