import { and, desc, eq, inArray, or, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Customer } from "../auth/customers";
import type { Database } from "../db/client";
import { describeFailure } from "../payments/failure";
import { readRefunds } from "../payments/refunds/transitions";
import { type Payment, payments } from "../payments/schema";
import { Refusal } from "../refusal";
import type { CartLine } from "./cart";
import { pictureUrl } from "./catalog";
import { type Order, type OrderLine, orderLines, orders } from "./schema";

const PAGE_SIZE = 50;

export async function insertOrder(
  tx: Database,
  { orderId, customerId, amount, creditAmount, currency }: Payment,
  { kind, email, lines }: Pick<Order, "kind" | "email"> & { lines: CartLine[] },
): Promise<void> {
  const requiresShipping = lines.some((line) => line.requiresShipping);
  const order = {
    id: orderId,
    customerId,
    kind,
    email,
    total: amount + creditAmount,
    currency,
    requiresShipping,
  };
  const rows = lines.map((line, position) => ({
    ...line,
    orderId,
    position,
    tookStock: line.stock !== null,
  }));
  await Promise.all([
    tx.insert(orders).values(order).execute(),
    rows.length > 0 && tx.insert(orderLines).values(rows).execute(),
  ]);
}

export function readOrderLines(db: Database, orderIds: string[]): Promise<OrderLine[]> {
  return db
    .select()
    .from(orderLines)
    .where(inArray(orderLines.orderId, orderIds))
    .orderBy(orderLines.position);
}

function present(
  { id, kind, status, total, refunded, currency, createdAt }: Order,
  all: OrderLine[],
) {
  const lines = all
    .filter((line) => line.orderId === id)
    .map(({ productId, name, unitPrice, quantity }) => {
      return { productId, name, unitPrice, quantity, pictureUrl: pictureUrl(productId) };
    });
  return { id, kind, status, total, refunded, currency, createdAt: createdAt.toISOString(), lines };
}

/** Newest first. `cursor` is the id of the last order on the page before. */
export async function listOrders(
  db: Database,
  customer: Customer | undefined,
  cursor?: string | null,
) {
  if (!customer) return { orders: [], nextCursor: null };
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
    .where(and(inArray(orders.customerId, customer.ids), isAfterCursor))
    .orderBy(desc(orders.createdAt), desc(orders.id))
    .limit(PAGE_SIZE + 1);
  const page = rows.slice(0, PAGE_SIZE);
  const lines = await readOrderLines(
    db,
    page.map((order) => order.id),
  );
  return {
    orders: page.map((order) => present(order, lines)),
    nextCursor: rows.length > PAGE_SIZE ? (page.at(-1)?.id ?? null) : null,
  };
}

/** For its customer, or for whoever has the token from its mail. */
export async function getOrder(
  db: Database,
  customer: Customer | undefined,
  { orderId, token }: { orderId: string; token?: string },
) {
  const mayRead = or(
    inArray(orders.customerId, customer?.ids ?? []),
    token ? eq(orders.accessToken, token) : undefined,
  );
  const [found] = await db
    .select({ order: orders, payment: payments })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .where(and(eq(orders.id, orderId), mayRead));
  if (!found) throw orderNotFound();
  const { order, payment } = found;
  const [lines, refunds] = await Promise.all([
    readOrderLines(db, [orderId]),
    readRefunds(db, payment.id),
  ]);
  return {
    ...present(order, lines),
    email: order.email,
    cardAmount: payment.amount,
    creditAmount: payment.creditAmount,
    shippedAt: order.shippedAt?.toISOString() ?? null,
    // One that failed before the customer heard of it is the shop's affair.
    refunds: refunds
      .filter((refund) => refund.status !== "failed" || refund.succeededAt)
      .map(({ id, status, cardAmount, creditAmount, createdAt }) => {
        return { id, status, cardAmount, creditAmount, createdAt: createdAt.toISOString() };
      }),
    failureMessage:
      order.status === "canceled" ? describeFailure(payment.cancelReason).message : null,
  };
}

export function orderNotFound(): Refusal {
  return new Refusal("NOT_FOUND", "That order was not found.", { reason: "unknown_order" });
}
