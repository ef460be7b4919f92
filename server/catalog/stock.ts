import { and, eq, gte, isNull, or, sql } from "drizzle-orm";
import { type Units, unitsOf } from "@/lib/units";
import type { Database } from "../db/client";
import { orderLines } from "../orders/schema";
import { products } from "./schema";

// A pending payment holds its stock and its use of a code. After five minutes the hold is stale: what
// it holds is on sale again, and the payment is canceled if another customer comes to pay for that.

/** A payment under review holds nothing, or has been charged. */
export const staleOrderIds = sql`array(select order_id from payments
  where status = 'pending' and review_reason is null and created_at < now() - interval '5 minutes')`;

// One object for all products, so that PostgreSQL works it out once, and only if one is limited.
const staleUnits = sql`(select jsonb_object_agg(product_id, units) from (
  select product_id, sum(quantity) filter (where took_stock) as units from order_lines
  where order_id = any(${staleOrderIds}) group by product_id) as held)`;

/** The units that a customer can have. Null means unlimited. */
export const availableStock = sql<number | null>`case when ${products}.stock is not null
  then ${products}.stock + coalesce((${staleUnits} ->> ${products}.id)::int, 0) end`;

/** Everyone locks products in this order, so that two orders cannot deadlock. */
export function inLockOrder<Line extends { productId: string }>(lines: Line[]): Line[] {
  return lines.toSorted((a, b) => (a.productId < b.productId ? -1 : 1));
}

/** Changes no row if there are too few. */
export const takeStock = (tx: Database, { productId, quantity }: Units) =>
  tx
    .update(products)
    .set({ stock: sql`${products.stock} - ${quantity}` })
    .where(
      and(eq(products.id, productId), or(gte(products.stock, quantity), isNull(products.stock))),
    );

/** The order's lines that still hold stock, each with the number of units that it holds. */
async function readHeld(tx: Database, orderId: string): Promise<Units[]> {
  return tx
    .select({
      productId: orderLines.productId,
      quantity: sql<number>`${orderLines.quantity} - ${orderLines.restocked}`,
    })
    .from(orderLines)
    .where(and(eq(orderLines.orderId, orderId), eq(orderLines.tookStock, true)));
}

async function addStock(tx: Database, { productId, quantity }: Units): Promise<void> {
  await tx
    .update(products)
    .set({ stock: sql`${products.stock} + ${quantity}` })
    .where(eq(products.id, productId));
}

export async function returnStock(tx: Database, orderId: string): Promise<void> {
  for (const line of inLockOrder(await readHeld(tx, orderId))) await addStock(tx, line);
}

/** Never more than the order still holds. */
export async function restock(tx: Database, orderId: string, wanted: Units[]): Promise<void> {
  if (wanted.length === 0) return;
  for (const { productId, quantity: held } of inLockOrder(await readHeld(tx, orderId))) {
    const quantity = Math.min(unitsOf(wanted, productId), held);
    if (quantity === 0) continue;
    await tx
      .update(orderLines)
      .set({ restocked: sql`${orderLines.restocked} + ${quantity}` })
      .where(and(eq(orderLines.orderId, orderId), eq(orderLines.productId, productId)));
    await addStock(tx, { productId, quantity });
  }
}
