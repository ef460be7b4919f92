import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { isChargebackOf } from "../payments/disputes";
import { disputes, payments, refunds } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { orderNotFound, readOrderLines } from "../shop/orders";
import { orders } from "../shop/schema";
import { iso, pageOfOrders } from "./rows";

// Spelled as in the partial index, which PostgreSQL must be able to match.
const isShippable = sql`${orders.status} = 'paid' and ${orders.requiresShipping}`;

/** The longest wait comes first. */
export async function listToShip(db: Database, cursor?: string | null) {
  // A refund that is on its way, or that failed after the customer was told of it, calls an order off too.
  const calledOff = sql`(select coalesce(sum(${refunds.cardAmount} + ${refunds.creditAmount}), 0) from ${refunds}
    where ${refunds.paymentId} = payment.id and (${refunds.status} <> 'failed' or ${refunds.succeededAt} is not null))`;
  const isStillOwed = sql`not exists (select from ${payments} as payment where payment.order_id = ${orders.id} and (
    ${calledOff} >= greatest(${orders.total}, 1) or exists (select from ${disputes} where ${isChargebackOf(sql`payment.id`)})))`;
  const isWaiting = and(isShippable, isNull(orders.shippedAt), isStillOwed);
  const page = await pageOfOrders(db, isWaiting, "oldest", cursor);
  const ids = page.orders.map((order) => order.id);
  const { id, address, shippingName } = orders;
  const [lines, destinations] = await Promise.all([
    readOrderLines(db, ids),
    db.select({ id, address, shippingName }).from(orders).where(inArray(id, ids)),
  ]);
  const parcelOf = (orderId: string) =>
    lines
      .filter((line) => line.orderId === orderId && line.requiresShipping)
      .map(({ productId, name, quantity, restocked }) => ({
        productId,
        name,
        quantity,
        restocked,
      }));
  return {
    ...page,
    orders: page.orders.map((order) => ({
      ...order,
      ...destinations.find((it) => it.id === order.id),
      lines: parcelOf(order.id),
    })),
  };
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
