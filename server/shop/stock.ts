import { and, eq, gte, isNull, or, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import type { CartLine } from "./cart";
import { orderLines, products } from "./schema";

/** Everyone locks products in this order, so that two orders cannot deadlock. */
function inLockOrder<Line extends { productId: string }>(lines: Line[]): Line[] {
  return lines.toSorted((a, b) => (a.productId < b.productId ? -1 : 1));
}

/** Unlimited products are not touched, so their buyers never queue on one row. */
export async function takeStock(tx: Database, lines: CartLine[]): Promise<void> {
  for (const line of inLockOrder(lines.filter((it) => it.stock !== null))) {
    const hasEnough = or(gte(products.stock, line.quantity), isNull(products.stock));
    const { count } = await tx
      .update(products)
      .set({ stock: sql`${products.stock} - ${line.quantity}` })
      .where(and(eq(products.id, line.productId), hasEnough));
    if (count === 0) {
      throw new Refusal(
        "PRECONDITION_FAILED",
        `There is not enough of “${line.name}” left in stock. You have not been charged.`,
        { reason: "out_of_stock" },
      );
    }
  }
}

export async function returnStock(tx: Database, orderId: string): Promise<void> {
  const lines = await tx
    .select()
    .from(orderLines)
    .where(and(eq(orderLines.orderId, orderId), eq(orderLines.tookStock, true)));
  for (const line of inLockOrder(lines)) {
    await tx
      .update(products)
      .set({ stock: sql`${products.stock} + ${line.quantity}` })
      .where(eq(products.id, line.productId));
  }
}
