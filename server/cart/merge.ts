import { and, desc, eq, inArray, isNull, ne, sql } from "drizzle-orm";
import type { Customer } from "../auth/customers";
import type { Database } from "../db/client";
import { inOrder } from "../db/sql";
import { payments } from "../payments/schema";
import { MAX_CART_LINES } from "./cart";
import { cartItems, carts } from "./schema";

type Cart = Awaited<ReturnType<typeof readCarts>>[number];

const isCurrentCartOf = (customer: Customer) =>
  and(inArray(carts.customerId, customer.ids), isNull(carts.replacedAt));

/** For a guest who is signing in. Their cart keeps its id in the merge, so their checkout carries on. */
export async function preferCartOf(db: Database, guest: Customer): Promise<void> {
  await db.update(carts).set({ editedAt: sql`now()` }).where(isCurrentCartOf(guest));
}

/**
 * An account gains a cart with each guest who signs in to it, and this makes one of them. It runs
 * before the cart is read or edited and not at the sign-in, when a payment may have frozen one.
 */
export async function mergeCarts(db: Database, customer: Customer): Promise<void> {
  if (customer.ids.length === 1 || (await db.$count(carts, isCurrentCartOf(customer))) < 2) return;
  await db.transaction(async (tx) => {
    // A payment takes the same lock, so none can start on lines that are about to move.
    const locked = await tx
      .select({ id: carts.id })
      .from(carts)
      .where(isCurrentCartOf(customer))
      .orderBy(carts.id)
      .for("no key update");
    const all = await readCarts(
      tx,
      locked.map((cart) => cart.id),
    );
    if (all.some((cart) => cart.status === "pending")) return;

    const open = all.filter((cart) => cart.status === null);
    const paid = all.filter((cart) => cart.status !== null);
    for (const cart of open) await dropBoughtLines(tx, cart, paid);
    const kept = open.find((cart) => cart.items.length > 0) ?? all[0];
    if (!kept) return;
    for (const cart of all.filter((it) => it !== kept)) {
      // A paid cart keeps its lines and its payment, which a stale tab still joins.
      if (cart.status === null) await moveLines(tx, cart, kept);
      if (cart.status === null && cart.items.length > 0) continue;
      await tx.update(carts).set({ replacedAt: sql`now()` }).where(eq(carts.id, cart.id));
    }
    await tx.update(carts).set({ editedAt: sql`now()` }).where(eq(carts.id, kept.id));
  });
}

/** The last edited comes first. `status` is that of its payment, or null if it is open. */
async function readCarts(tx: Database, ids: string[]) {
  const { status, acceptedAt, settledAt } = payments;
  const [rows, items] = await inOrder(
    tx,
    tx
      .select({ id: carts.id, editedAt: carts.editedAt, status, acceptedAt, settledAt })
      .from(carts)
      .leftJoin(payments, and(eq(payments.cartId, carts.id), ne(status, "failed")))
      .where(inArray(carts.id, ids))
      .orderBy(desc(carts.editedAt)),
    tx.select().from(cartItems).where(inArray(cartItems.cartId, ids)).orderBy(cartItems.createdAt),
  );
  return rows.map((cart) => ({ ...cart, items: items.filter((it) => it.cartId === cart.id) }));
}

/** A line that another cart has since paid for in full would come back as if it were still to buy. */
async function dropBoughtLines(tx: Database, cart: Cart, paid: Cart[]): Promise<void> {
  const bought = paid
    .filter(({ acceptedAt, settledAt }) => (acceptedAt ?? settledAt ?? 0) > cart.editedAt)
    .flatMap(({ items }) => items);
  await removeLines(
    tx,
    cart,
    cart.items.filter(({ productId, quantity }) =>
      bought.some((it) => it.productId === productId && it.quantity >= quantity),
    ),
  );
}

/** Lines that do not fit stay where they are, and follow once there is room. */
async function moveLines(tx: Database, from: Cart, to: Cart): Promise<void> {
  const isShared = ({ productId }: Cart["items"][number]) =>
    to.items.some((it) => it.productId === productId);
  const room = Math.max(MAX_CART_LINES - to.items.length, 0);
  const added = from.items.filter((it) => !isShared(it)).slice(0, room);
  const moved = [...from.items.filter(isShared), ...added];
  if (moved.length === 0) return;
  await tx
    .insert(cartItems)
    .values(moved.map((item) => ({ ...item, cartId: to.id })))
    .onConflictDoUpdate({
      target: [cartItems.cartId, cartItems.productId],
      // Not the sum: who puts a mug in the cart on two devices wants one mug.
      set: { quantity: sql`greatest(${cartItems.quantity}, excluded.quantity)` },
    });
  to.items.push(...added);
  await removeLines(tx, from, moved);
}

async function removeLines(tx: Database, cart: Cart, lines: Cart["items"]): Promise<void> {
  if (lines.length === 0) return;
  const productIds = lines.map((it) => it.productId);
  await tx
    .delete(cartItems)
    .where(and(eq(cartItems.cartId, cart.id), inArray(cartItems.productId, productIds)));
  cart.items = cart.items.filter((it) => !lines.includes(it));
}
