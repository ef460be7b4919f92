import { and, eq, isNull, sql } from "drizzle-orm";
import type { Customer } from "../auth/customers";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { Refusal } from "../refusal";
import { findCurrentCart, findUnfailedPayment, MAX_CART_LINES, presentCart } from "./cart";
import { mergeCarts } from "./merge";
import { cartItems, carts } from "./schema";

/** Finds or starts the customer's cart, and edits it under the lock that a payment also takes. */
async function editCart<Result>(
  db: Database,
  customer: Customer,
  edit: (tx: Database, cartId: string) => Promise<Result>,
): Promise<Result> {
  await mergeCarts(db, customer);
  return db.transaction(async (tx) => {
    const [current] = customer.ids.length > 1 ? await findCurrentCart(tx, customer) : [];
    return edit(tx, await lockCartOf(tx, current?.customerId ?? customer.id));
  });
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
  return editCart(db, customer, async (tx, cartId) => {
    await tx
      .insert(cartItems)
      .values({ cartId, productId, quantity })
      .onConflictDoUpdate({ target: [cartItems.cartId, cartItems.productId], set: { quantity } });
    const cart = await presentCart(tx, cartId);
    if (cart.lines.length > MAX_CART_LINES) {
      throw new Refusal("PRECONDITION_FAILED", `A cart holds up to ${MAX_CART_LINES} products.`, {
        reason: "cart_full",
      });
    }
    return cart;
  });
}

export function removeCartItem(db: Database, customer: Customer, productId: string) {
  return editCart(db, customer, async (tx, cartId) => {
    await tx
      .delete(cartItems)
      .where(and(eq(cartItems.cartId, cartId), eq(cartItems.productId, productId)));
    return presentCart(tx, cartId);
  });
}
