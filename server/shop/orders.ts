import { and, desc, eq, inArray, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { describeFailure } from "../payments/failure";
import { type Payment, payments } from "../payments/schema";
import { Refusal } from "../refusal";
import type { CartLine } from "./cart";
import { pictureUrl } from "./catalog";
import { orderLines, orders } from "./schema";
import { returnStock, takeStock } from "./stock";

const PAGE_SIZE = 50;

export async function placeOrder(tx: Database, payment: Payment, email: string, lines: CartLine[]) {
  const { orderId, customerId, amount: total, currency } = payment;
  await Promise.all([
    tx.insert(orders).values({ id: orderId, customerId, email, total, currency }).execute(),
    tx
      .insert(orderLines)
      .values(
        lines.map((line, position) => ({
          ...line,
          orderId,
          position,
          tookStock: line.stock !== null,
        })),
      )
      .execute(),
  ]);
  // Last, because every buyer of a limited product waits for these locks.
  await takeStock(tx, lines);
}

/** Runs inside the transaction that makes the payment final. */
export async function settleOrder(tx: Database, payment: Payment): Promise<void> {
  const status = payment.status === "succeeded" ? "paid" : "canceled";
  await tx.update(orders).set({ status }).where(eq(orders.id, payment.orderId));
  if (status === "canceled") await returnStock(tx, payment.orderId);
}

type Order = typeof orders.$inferSelect;
type OrderLine = typeof orderLines.$inferSelect;

function readLines(db: Database, orderIds: string[]): Promise<OrderLine[]> {
  return db
    .select()
    .from(orderLines)
    .where(inArray(orderLines.orderId, orderIds))
    .orderBy(orderLines.position);
}

function present({ id, status, total, refunded, currency, createdAt }: Order, all: OrderLine[]) {
  const lines = all
    .filter((line) => line.orderId === id)
    .map(({ productId, name, unitPrice, quantity }) => {
      return { productId, name, unitPrice, quantity, pictureUrl: pictureUrl(productId) };
    });
  return { id, status, total, refunded, currency, createdAt: createdAt.toISOString(), lines };
}

/** Newest first. `cursor` is the id of the last order on the page before. */
export async function listOrders(
  db: Database,
  customerId: string | undefined,
  cursor?: string | null,
) {
  if (!customerId) return { orders: [], nextCursor: null };
  const last = alias(orders, "last");
  const isAfterCursor = cursor
    ? sql`(${orders.createdAt}, ${orders.id}) < ${db
        .select({ createdAt: last.createdAt, id: last.id })
        .from(last)
        .where(eq(last.id, cursor))}`
    : undefined;
  const rows = await db
    .select()
    .from(orders)
    .where(and(eq(orders.customerId, customerId), isAfterCursor))
    .orderBy(desc(orders.createdAt), desc(orders.id))
    .limit(PAGE_SIZE + 1);
  const page = rows.slice(0, PAGE_SIZE);
  const lines = await readLines(
    db,
    page.map((order) => order.id),
  );
  return {
    orders: page.map((order) => present(order, lines)),
    nextCursor: rows.length > PAGE_SIZE ? (page.at(-1)?.id ?? null) : null,
  };
}

export async function getOrder(db: Database, customerId: string | undefined, orderId: string) {
  const [found] = customerId
    ? await db
        .select({ order: orders, cancelReason: payments.cancelReason })
        .from(orders)
        .innerJoin(payments, eq(payments.orderId, orders.id))
        .where(and(eq(orders.id, orderId), eq(orders.customerId, customerId)))
    : [];
  if (!found) {
    throw new Refusal("NOT_FOUND", "That order was not found.", { reason: "unknown_order" });
  }
  const { order, cancelReason } = found;
  return {
    ...present(order, await readLines(db, [orderId])),
    email: order.email,
    failureMessage: order.status === "canceled" ? describeFailure(cancelReason).message : null,
  };
}
