import { and, desc, eq, exists, inArray, isNull, ne, sql } from "drizzle-orm";
import type { Customer } from "../auth/customers";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { paymentKeys, payments } from "../payments/schema";
import { Refusal } from "../refusal";
import { pictureUrl, SHOP_CURRENCY } from "./catalog";
import { cartItems, carts, products } from "./schema";

export const MAX_CART_LINES = 100;

export type CartLine = Awaited<ReturnType<typeof readLines>>[number];

async function readLines(db: Database, cartId: string) {
  const rows = await db
    .select({
      productId: products.id,
      name: products.name,
      unitPrice: products.price,
      quantity: cartItems.quantity,
      stock: products.stock,
      requiresShipping: products.requiresShipping,
    })
    .from(cartItems)
    .innerJoin(products, eq(products.id, cartItems.productId))
    .where(eq(cartItems.cartId, cartId))
    .orderBy(cartItems.createdAt, products.id);
  return rows.map((row) => ({ ...row, pictureUrl: pictureUrl(row.productId) }));
}

/** The payment that has frozen the cart or paid for it, with the key that started it. */
async function findUnfailedPayment(db: Database, cartId: string) {
  const [payment] = await db
    .select({
      idempotencyKey: paymentKeys.key,
      orderId: payments.orderId,
      status: sql<"pending" | "succeeded">`${payments.status}`,
    })
    .from(payments)
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(and(eq(payments.cartId, cartId), ne(payments.status, "failed")))
    .orderBy(paymentKeys.createdAt)
    .limit(1);
  return payment;
}

type CartPayment = Awaited<ReturnType<typeof findUnfailedPayment>>;

function present<Id>(id: Id, lines: CartLine[], payment?: CartPayment) {
  const total = lines.reduce((sum, line) => sum + line.unitPrice * line.quantity, 0);
  return { id, lines, total, currency: SHOP_CURRENCY, payment: payment ?? null };
}

/**
 * An account also has the carts of the guests who signed in to it. The one in use is the one being
 * paid for, or else the one last edited, so signing in never changes what is about to be bought.
 */
function findCurrentCart(db: Database, customer: Customer) {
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
  const [cart] = customer ? await findCurrentCart(db, customer) : [];
  if (!cart) return present<string | null>(null, []);
  const [lines, payment] = await Promise.all([
    readLines(db, cart.id),
    findUnfailedPayment(db, cart.id),
  ]);
  return payment?.status === "succeeded"
    ? present<string | null>(null, [], payment)
    : present<string | null>(cart.id, lines, payment);
}

const isCartOf = (customer: Customer, cartId: string) =>
  and(eq(carts.id, cartId), inArray(carts.customerId, customer.ids));

export async function ownsCart(db: Database, customer: Customer, cartId: string): Promise<boolean> {
  return (await db.$count(carts, isCartOf(customer, cartId))) > 0;
}

/** Keeps edits out until the transaction ends. The lines are read after the lock is held. */
export async function lockCartForPayment(tx: Database, customer: Customer, cartId: string) {
  const [[cart], lines] = await Promise.all([
    tx
      .select({ id: carts.id })
      .from(carts)
      .where(isCartOf(customer, cartId))
      .for("no key update")
      .execute(),
    readLines(tx, cartId),
  ]);
  if (!cart) {
    throw new Refusal("NOT_FOUND", "That cart was not found.", { reason: "unknown_cart" });
  }
  return present(cart.id, lines);
}

/** Finds or starts the customer's cart, and holds the lock that a payment also takes. */
async function lockCartForEditing(tx: Database, customer: Customer): Promise<string> {
  const [current] = customer.ids.length > 1 ? await findCurrentCart(tx, customer) : [];
  return lockCartOf(tx, current?.customerId ?? customer.id);
}

async function lockCartOf(tx: Database, customerId: string): Promise<string> {
  const cart = onlyRow(
    await tx
      .insert(carts)
      .values({ customerId })
      .onConflictDoUpdate({
        target: carts.customerId,
        targetWhere: isNull(carts.replacedAt),
        set: { editedAt: sql`now()` },
      })
      .returning({ id: carts.id }),
  );
  const payment = await findUnfailedPayment(tx, cart.id);
  if (!payment) return cart.id;
  if (payment.status === "pending") {
    throw new Refusal(
      "PRECONDITION_FAILED",
      "A payment for this cart is in progress. Finish or cancel it at the checkout first.",
      { reason: "cart_frozen", orderId: payment.orderId },
    );
  }
  // A paid cart is replaced here and not while settling, which would take the payment's and the
  // cart's locks in the opposite order to a second tab that is paying.
  await tx.update(carts).set({ replacedAt: sql`now()` }).where(eq(carts.id, cart.id));
  return lockCartOf(tx, customerId);
}

export function setCartItem(
  db: Database,
  customer: Customer,
  { productId, quantity }: { productId: string; quantity: number },
) {
  return db.transaction(async (tx) => {
    const cartId = await lockCartForEditing(tx, customer);
    await tx
      .insert(cartItems)
      .values({ cartId, productId, quantity })
      .onConflictDoUpdate({ target: [cartItems.cartId, cartItems.productId], set: { quantity } });
    const lines = await readLines(tx, cartId);
    if (lines.length > MAX_CART_LINES) {
      throw new Refusal("PRECONDITION_FAILED", `A cart holds up to ${MAX_CART_LINES} products.`, {
        reason: "cart_full",
      });
    }
    return present(cartId, lines);
  });
}

export function removeCartItem(db: Database, customer: Customer, productId: string) {
  return db.transaction(async (tx) => {
    const cartId = await lockCartForEditing(tx, customer);
    await tx
      .delete(cartItems)
      .where(and(eq(cartItems.cartId, cartId), eq(cartItems.productId, productId)));
    return present(cartId, await readLines(tx, cartId));
  });
}
