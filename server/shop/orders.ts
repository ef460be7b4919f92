import { and, desc, eq, inArray, or } from "drizzle-orm";
import type { Customer } from "../auth/customers";
import { isAnyOf } from "../db/any-of";
import type { Database } from "../db/client";
import { describeFailure } from "../payments/failure";
import { readRefunds } from "../payments/refunds/transitions";
import { type Payment, payments } from "../payments/schema";
import { Refusal } from "../refusal";
import { pictureUrl } from "./catalog";
import { isAmongNewest } from "./newest-orders";
import { isStillOwed } from "./owed";
import type { Quote } from "./quote";
import { type Order, type OrderLine, orderLines, orders, products } from "./schema";

const PAGE_SIZE = 50;

type Details = Omit<
  typeof orders.$inferInsert,
  "id" | "customerId" | "total" | "currency" | "requiresShipping"
>;

export async function insertOrder(
  tx: Database,
  { orderId, customerId, amount, creditAmount, currency }: Payment,
  lines: Quote["lines"],
  details: Details,
): Promise<void> {
  const requiresShipping = lines.some((line) => line.requiresShipping);
  const order = {
    ...details,
    id: orderId,
    customerId,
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
    .where(isAnyOf(orderLines.orderId, orderIds))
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
  const rows = await db
    .select()
    .from(orders)
    .where(isAmongNewest(db, { customerIds: customer.ids, cursor, limit: PAGE_SIZE + 1 }))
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

type OrderLink = { orderId: string; token?: string };

/**
 * For its customer, or for whoever has the token from its mail. It reads one snapshot: a receipt
 * that saw a refund succeed, but not yet in the order's total, would stop polling and stay wrong.
 */
export function getOrder(db: Database, customer: Customer | undefined, wanted: OrderLink) {
  return db.transaction((tx) => readOrder(tx, customer, wanted), {
    isolationLevel: "repeatable read",
  });
}

async function readOrder(
  db: Database,
  customer: Customer | undefined,
  { orderId, token }: OrderLink,
) {
  const mayRead = or(
    inArray(orders.customerId, customer?.ids ?? []),
    token ? eq(orders.accessToken, token) : undefined,
  );
  const [found] = await db
    .select({ order: orders, payment: payments, isOwed: isStillOwed })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .where(and(eq(orders.id, orderId), mayRead));
  if (!found) throw orderNotFound();
  const { order, payment, isOwed } = found;
  const [lines, refunds, downloads] = await Promise.all([
    readOrderLines(db, [orderId]),
    readRefunds(db, payment.id),
    isOwed ? readDownloads(db, orderId) : [],
  ]);
  const { subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded } = order;
  return {
    ...present(order, lines),
    ...{ subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded },
    email: order.email,
    address: order.address,
    requiresShipping: order.requiresShipping,
    downloads,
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

/** The product's present link, so that staff can mend a broken one for all who bought it. */
async function readDownloads(db: Database, orderId: string) {
  const rows = await db
    .select({ productId: products.id, name: orderLines.name, url: products.downloadUrl })
    .from(orderLines)
    .innerJoin(products, eq(products.id, orderLines.productId))
    .where(and(eq(orderLines.orderId, orderId), eq(orderLines.requiresShipping, false)))
    .orderBy(orderLines.position);
  return rows.flatMap(({ url, ...row }) => (url ? { ...row, url } : []));
}

export function orderNotFound(): Refusal {
  return new Refusal("NOT_FOUND", "That order was not found.", { reason: "unknown_order" });
}
