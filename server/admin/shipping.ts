import { and, eq, isNull, lt, or, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { preconditionFailed } from "../refusal";
import { orderNotFound, readOrderLines } from "../shop/orders";
import { orders } from "../shop/schema";
import { iso, pageOfOrders } from "./rows";

// Spelled as in the partial index, which PostgreSQL must be able to match.
const isShippable = sql`${orders.status} = 'paid' and ${orders.requiresShipping}`;

/** The longest wait comes first. */
export async function listToShip(db: Database, cursor?: string | null) {
  const isStillOwed = or(eq(orders.refunded, 0), lt(orders.refunded, orders.total));
  const isWaiting = and(isShippable, isNull(orders.shippedAt), isStillOwed);
  const page = await pageOfOrders(db, isWaiting, "oldest", cursor);
  const lines = await readOrderLines(
    db,
    page.orders.map((order) => order.id),
  );
  const parcelOf = (orderId: string) =>
    lines
      .filter((line) => line.orderId === orderId && line.requiresShipping)
      .map(({ productId, name, quantity, restocked }) => ({
        productId,
        name,
        quantity,
        restocked,
      }));
  return { ...page, orders: page.orders.map((order) => ({ ...order, lines: parcelOf(order.id) })) };
}

export async function markShipped(db: Database, orderId: string) {
  const [shipped] = await db
    .update(orders)
    .set({ shippedAt: sql`coalesce(${orders.shippedAt}, now())` })
    .where(and(eq(orders.id, orderId), isShippable))
    .returning({ shippedAt: iso(orders.shippedAt) });
  if (shipped) return shipped;
  if ((await db.$count(orders, eq(orders.id, orderId))) === 0) throw orderNotFound();
  throw preconditionFailed("not_shippable", "This order is not paid, or has nothing to ship.");
}
