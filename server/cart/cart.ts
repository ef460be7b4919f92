import { and, desc, eq, exists, inArray, isNull, ne, notInArray, sql } from "drizzle-orm";
import { priceOrder } from "@/lib/pricing";
import type { Customer } from "../auth/customers";
import { pictureUrl } from "../catalog/products";
import { products } from "../catalog/schema";
import { readShop, type Shop } from "../catalog/shop";
import { availableStock } from "../catalog/stock";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { statement } from "../db/statement";
import { orderLines, orders } from "../orders/schema";
import { needsCustomer, paymentKeys, payments } from "../payments/schema";
import { Refusal } from "../refusal";
import { cartItems, carts } from "./schema";

export const MAX_CART_LINES = 100;

export type CartLine = Awaited<ReturnType<typeof readLines>>[number];

const selectLines = statement((db) =>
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
    .where(eq(cartItems.cartId, sql.placeholder("cartId")))
    .orderBy(cartItems.createdAt, products.id),
);

async function readLines(db: Database, cartId: string) {
  const rows = await selectLines(db, { cartId });
  return rows.map((row) => ({ ...row, pictureUrl: pictureUrl(row.productId) }));
}

/** The payment that has frozen the cart or paid for it, with the key that started it. */
const selectUnfailedPayment = statement((db) =>
  db
    .select({
      idempotencyKey: paymentKeys.key,
      orderId: payments.orderId,
      status: sql<"pending" | "succeeded">`${payments.status}`,
      needsCustomer,
    })
    .from(payments)
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(and(eq(payments.cartId, sql.placeholder("cartId")), ne(payments.status, "failed")))
    .orderBy(paymentKeys.createdAt)
    .limit(1),
);

export async function findUnfailedPayment(db: Database, cartId: string) {
  const [payment] = await selectUnfailedPayment(db, { cartId });
  return payment;
}

type CartPayment = Awaited<ReturnType<typeof findUnfailedPayment>>;

/** Before any address or code is known. `checkout.quote` has the price with them. */
function present<Id>(id: Id, shop: Shop, given: CartLine[], payment?: CartPayment) {
  const { lines, total } = priceOrder(given, shop);
  return { id, lines, total, currency: shop.currency, payment: payment ?? null };
}

export const presentCart = async (tx: Database, cartId: string) =>
  present(cartId, ...(await Promise.all([readShop(tx), readLines(tx, cartId)])));

/**
 * An account can have several until `mergeCarts` has made one of them. The one in use is the one
 * being paid for, or else the one last edited.
 */
export function findCurrentCart(db: Database, customer: Customer) {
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
    customer ? findCurrentCart(db, customer) : [],
  ]);
  if (!cart) return present<string | null>(null, shop, []);
  const [lines, payment] = await Promise.all([
    readLines(db, cart.id),
    findUnfailedPayment(db, cart.id),
  ]);
  if (!payment) return present<string | null>(cart.id, shop, lines);
  if (payment.status === "succeeded") return present<string | null>(null, shop, [], payment);

  // The catalog may have changed since, and a frozen cart shows what is being paid.
  const { currency, prices } = await readOrderedPrices(db, payment.orderId);
  const ordered = lines.map((line) => ({ ...line, ...prices.get(line.productId) }));
  return present<string | null>(cart.id, { ...shop, currency }, ordered, payment);
}

const isCartOf = (customer: Customer, cartId: string) =>
  and(eq(carts.id, cartId), inArray(carts.customerId, customer.ids));

/** False for a cart that does not exist, as after a lost commit. */
export async function isOthersCart(db: Database, customer: Customer, cartId: string) {
  const isOthers = and(eq(carts.id, cartId), notInArray(carts.customerId, customer.ids));
  return (await db.$count(carts, isOthers)) > 0;
}

const selectOwn = (db: Database, customer: Customer, cartId: string) =>
  db.select({ id: carts.id }).from(carts).where(isCartOf(customer, cartId));

async function readLinesIfFound(db: Database, cartId: string, search: Promise<unknown[]>) {
  const [found, lines] = await Promise.all([search, readLines(db, cartId)]);
  if (found.length === 0)
    throw new Refusal("NOT_FOUND", "That cart was not found.", { reason: "unknown_cart" });
  return lines;
}

export function readOwnCart(db: Database, customer: Customer, cartId: string): Promise<CartLine[]> {
  return readLinesIfFound(db, cartId, selectOwn(db, customer, cartId).execute());
}

/** Keeps edits out until the transaction ends. The lines are read after the lock is held. */
export function lockCartForPayment(
  tx: Database,
  customer: Customer,
  cartId: string,
): Promise<CartLine[]> {
  return readLinesIfFound(
    tx,
    cartId,
    selectOwn(tx, customer, cartId).for("no key update").execute(),
  );
}

/** Each product's name and price as a purchase was placed, by product id. */
export async function readOrderedPrices(db: Database, orderId: string) {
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
