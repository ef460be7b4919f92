import { and, eq, isNull, sql } from "drizzle-orm";
import type { Units } from "@/lib/units";
import type { Customer } from "../auth/customers";
import { selectShop } from "../catalog/shop";
import type { Database } from "../db/client";
import { inOrder, onlyRow, prepared, type Query } from "../db/sql";
import { preconditionFailed, Refusal } from "../refusal";
import {
  MAX_CART_LINES,
  presentCart,
  selectCurrentCart,
  selectLines,
  selectUnfailedPayment,
} from "./cart";
import { mergeCarts } from "./merge";
import { cartItems, carts } from "./schema";

/** Finds or starts the customer's cart, and edits it under the lock that a payment also takes. */
async function editCart(
  db: Database,
  customer: Customer,
  edit: (tx: Database, cartId: string) => Query,
) {
  await mergeCarts(db, customer);
  return db.transaction(async (tx) => {
    const [current] =
      customer.ids.length > 1 ? await prepared(selectCurrentCart(tx, customer)) : [];
    const cartId = await lockCartOf(tx, current?.customerId ?? customer.id);
    const [, lines, shop] = await inOrder(
      tx,
      edit(tx, cartId),
      selectLines(tx, cartId),
      selectShop(tx),
    );
    if (lines.length > MAX_CART_LINES) {
      throw preconditionFailed("cart_full", `A cart holds up to ${MAX_CART_LINES} products.`);
    }
    return presentCart(cartId, onlyRow(shop), lines);
  });
}

async function lockCartOf(tx: Database, customerId: string): Promise<string> {
  const cart = onlyRow(
    await prepared(
      tx
        .insert(carts)
        .values({ customerId })
        .onConflictDoUpdate({
          target: carts.customerId,
          targetWhere: isNull(carts.replacedAt),
          set: { editedAt: sql`now()` },
        })
        .returning({ id: carts.id }),
    ),
  );
  const [payment] = await prepared(selectUnfailedPayment(tx, cart.id));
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
  return editCart(db, customer, (tx, cartId) =>
    tx
      .insert(cartItems)
      .values({ cartId, productId, quantity })
      .onConflictDoUpdate({ target: [cartItems.cartId, cartItems.productId], set: { quantity } }),
  );
}

/** Puts units in the cart. A line that has as many already stays as it is, so a repeat adds none. */
export function ensureCartItems(db: Database, customer: Customer, lines: Units[]) {
  return editCart(db, customer, (tx, cartId) =>
    tx
      .insert(cartItems)
      .values(lines.map(({ productId, quantity }) => ({ cartId, productId, quantity })))
      .onConflictDoUpdate({
        target: [cartItems.cartId, cartItems.productId],
        set: { quantity: sql`greatest(${cartItems.quantity}, excluded.quantity)` },
      }),
  );
}

export function removeCartItem(db: Database, customer: Customer, productId: string) {
  return editCart(db, customer, (tx, cartId) =>
    tx
      .delete(cartItems)
      .where(and(eq(cartItems.cartId, cartId), eq(cartItems.productId, productId))),
  );
}
