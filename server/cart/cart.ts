import { and, desc, eq, exists, inArray, isNull, ne, notInArray, sql } from "drizzle-orm";
import { priceOrder } from "@/lib/pricing";
import type { Customer } from "../auth/customers";
import { pictureUrl } from "../catalog/products";
import { products } from "../catalog/schema";
import { readShop, type Shop } from "../catalog/shop";
import { availableStock } from "../catalog/stock";
import type { Database } from "../db/client";
import { inOrder, isAnyOf, onlyRow, prepared } from "../db/sql";
import { orderLines, orders } from "../orders/schema";
import { needsCustomer, paymentKeys, payments } from "../payments/schema";
import { cartItems, carts } from "./schema";

export const MAX_CART_LINES = 100;

type LineRow = Awaited<ReturnType<typeof selectLines>>[number];

export const selectLines = (db: Database, cartId: string) =>
  db
    .select({
      productId: products.id,
      name: products.name,
      unitPrice: products.price,
      quantity: cartItems.quantity,
      stock: availableStock,
      requiresShipping: products.requiresShipping,
      isArchived: products.isArchived,
    })
    .from(cartItems)
    .innerJoin(products, eq(products.id, cartItems.productId))
    .where(eq(cartItems.cartId, cartId))
    .orderBy(cartItems.createdAt, products.id);

export const withPictures = (lines: LineRow[]) =>
  lines.map((line) => ({ ...line, pictureUrl: pictureUrl(line.productId) }));

/** The payment that has frozen the cart or closed it, with the key that started it. */
export const selectUnfailedPayment = (db: Database, cartId: string) =>
  db
    .select({
      idempotencyKey: paymentKeys.key,
      orderId: payments.orderId,
      status: sql<"pending" | "processing" | "succeeded">`${payments.status}`,
      method: payments.method,
      needsCustomer,
    })
    .from(payments)
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(and(eq(payments.cartId, cartId), ne(payments.status, "failed")))
    .orderBy(paymentKeys.createdAt)
    .limit(1);

type CartPayment = Awaited<ReturnType<typeof selectUnfailedPayment>>[number];

/** Before any address or code is known. `checkout.quote` has the price with them. */
export function presentCart<Id>(id: Id, shop: Shop, rows: LineRow[], payment?: CartPayment) {
  const { lines, total } = priceOrder(withPictures(rows), shop);
  return { id, lines, total, currency: shop.currency, payment: payment ?? null };
}

/**
 * An account can have several until `mergeCarts` has made one of them. The one in use is the one
 * being paid for, or else the one last edited.
 */
export function selectCurrentCart(db: Database, customer: Customer) {
  const isBeingPaid = exists(
    db
      .select({ id: payments.id })
      .from(payments)
      .where(and(eq(payments.cartId, carts.id), eq(payments.status, "pending"))),
  );
  return db
    .select({ id: carts.id, customerId: carts.customerId })
    .from(carts)
    .where(and(inArray(carts.customerId, customer.ids), isNull(carts.replacedAt)))
    .orderBy(desc(isBeingPaid), desc(carts.editedAt))
    .limit(1);
}

export async function getCart(db: Database, customer: Customer | undefined) {
  const [shop, [cart]] = await Promise.all([
    readShop(db),
    customer ? prepared(selectCurrentCart(db, customer)) : [],
  ]);
  if (!cart) return presentCart<string | null>(null, shop, []);
  const [lines, [payment]] = await inOrder(
    db,
    selectLines(db, cart.id),
    selectUnfailedPayment(db, cart.id),
  );
  if (!payment) return presentCart<string | null>(cart.id, shop, lines);
  if (payment.status !== "pending") return presentCart<string | null>(null, shop, [], payment);

  // The catalog may have changed since, and a frozen cart shows what is being paid.
  const { currency, prices } = await readOrderedPrices(db, payment.orderId);
  const ordered = lines.map((line) => ({ ...line, ...prices.get(line.productId) }));
  return presentCart<string | null>(cart.id, { ...shop, currency }, ordered, payment);
}

/** False for a cart that does not exist, as after a lost commit. */
export async function isOthersCart(db: Database, customer: Customer, cartId: string) {
  const isOthers = and(eq(carts.id, cartId), notInArray(carts.customerId, customer.ids));
  return (await db.$count(carts, isOthers)) > 0;
}

export const selectOwnCart = (db: Database, customer: Customer, cartId: string) =>
  db
    .select({ id: carts.id })
    .from(carts)
    .where(and(eq(carts.id, cartId), isAnyOf(carts.customerId, customer.ids)));

/** Each product's name and price as a purchase was placed, by product id. */
async function readOrderedPrices(db: Database, orderId: string) {
  const { productId, name, unitPrice } = orderLines;
  const rows = await db
    .select({ productId, price: { name, unitPrice }, currency: orders.currency })
    .from(orderLines)
    .innerJoin(orders, eq(orders.id, orderLines.orderId))
    .where(eq(orders.id, orderId));
  return {
    currency: onlyRow(rows).currency,
    prices: new Map(rows.map((row) => [row.productId, row.price])),
  };
}
