import { getTRPCErrorFromUnknown } from "@trpc/server";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Units } from "@/lib/units";
import { cartItems } from "../cart/schema";
import { findDiscount, takeUse, USED_UP } from "../catalog/discount-codes";
import { discountCodes, products } from "../catalog/schema";
import { inLockOrder, staleOrderIds, takeStock } from "../catalog/stock";
import type { Database } from "../db/client";
import { inOrder } from "../db/sql";
import { fieldRefusal, isRefusal, preconditionFailed, Refusal } from "../refusal";
import { orderLines, orders } from "./schema";

/** Other buyers may take what a round frees. Past these bounds the customer's retry carries on. */
const MAX_ROUNDS = 5;
const MAX_CANCELS_PER_ROUND = 5;

type Holds = { orderId: string; units: number }[] | null;

/** How many units are missing of each thing that is wanted, and the stale holds on it. */
type Shortages = { missing: number; holds: Holds }[];

/**
 * Takes a use of the code and the units of limited products, until the payment fails. Unlimited
 * products are not touched, so their buyers never queue on one row.
 */
export async function holdGoods(
  tx: Database,
  discountCode: string | null,
  lines: (Units & { name: string; stock: number | null })[],
): Promise<void> {
  const limited = inLockOrder(lines.filter((line) => line.stock !== null));
  const use = discountCode ? [takeUse(tx, discountCode)] : [];
  // Everyone locks the code before the products, so that two orders cannot deadlock.
  const taken = await inOrder(tx, ...use, ...limited.map((line) => takeStock(tx, line)));
  const refused = taken.findIndex(({ count }) => count === 0);
  if (refused === -1) return;
  const short = limited[refused - use.length];
  throw short
    ? preconditionFailed(
        "out_of_stock",
        `There is not enough of “${short.name}” left in stock. You have not been charged.`,
      )
    : fieldRefusal("code_unusable", { discountCode: USED_UP }, "You have not been charged.");
}

/**
 * Pays, and if stale holds are in the way, cancels them at Stripe and pays again. Nothing is
 * canceled for an order that would be refused anyway.
 */
export async function payPastStaleHolds<Answer>(
  payments: { releaseHold(orderId: string): Promise<boolean> },
  readShortages: () => Promise<Shortages | undefined>,
  pay: () => Promise<Answer>,
): Promise<Answer> {
  const unreleasable = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    try {
      return await pay();
    } catch (error) {
      const shortages = isShortage(error) && (await readShortages());
      const inTheWay = shortages && findHoldsInTheWay(shortages, unreleasable);
      if (!inTheWay) throw error;
      for (const orderId of inTheWay.slice(0, MAX_CANCELS_PER_ROUND)) {
        if (!(await payments.releaseHold(orderId))) unreleasable.add(orderId);
      }
    }
  }
  throw new Refusal("CONFLICT", "Other customers are paying for the same goods.", {
    reason: "stock_changing",
    retryAfterSeconds: 1,
  });
}

function isShortage(cause: unknown): boolean {
  const error = getTRPCErrorFromUnknown(cause);
  return isRefusal(error) && ["out_of_stock", "code_unusable"].includes(error.data.reason ?? "");
}

/** The oldest orders whose end would free enough. Undefined if all of them together would not. */
function findHoldsInTheWay(shortages: Shortages, unreleasable: Set<string>) {
  const chosen = new Set<string>();
  for (const { missing, holds } of shortages) {
    const releasable = (holds ?? []).filter((it) => !unreleasable.has(it.orderId));
    // One that has been chosen for another line frees these units too.
    releasable.sort((a, b) => Number(chosen.has(b.orderId)) - Number(chosen.has(a.orderId)));
    let freed = 0;
    for (const { orderId, units } of releasable) {
      if (freed >= missing) break;
      chosen.add(orderId);
      freed += units;
    }
    if (freed < missing) return undefined;
  }
  return [...chosen];
}

// Each shortage is read in one statement with its holds, so that a hold which another buyer is
// releasing is counted exactly once.

/** Undefined if the code would be refused anyway. */
export async function readCartShortages(
  db: Database,
  { cartId, discountCode }: { cartId: string; discountCode?: string },
): Promise<Shortages | undefined> {
  if (discountCode && (await findDiscount(db, discountCode)).problem) return undefined;
  return [
    ...(await readStockShortages(db, cartId)),
    ...(discountCode ? await readCodeShortage(db, discountCode) : []),
  ];
}

function readStockShortages(db: Database, cartId: string) {
  return db
    .select({
      missing: sql<number>`${cartItems.quantity} - ${products.stock}`,
      holds: sql<Holds>`(
        select json_agg(json_build_object('orderId', o.id, 'units', l.quantity) order by o.created_at)
        from ${orders} o join ${orderLines} l on l.order_id = o.id
        where o.id = any(${staleOrderIds}) and l.product_id = ${products}.id and l.took_stock)`,
    })
    .from(cartItems)
    .innerJoin(products, eq(products.id, cartItems.productId))
    .where(and(eq(cartItems.cartId, cartId), isNotNull(products.stock)));
}

function readCodeShortage(db: Database, code: string) {
  return db
    .select({
      missing: sql<number>`${discountCodes.uses} + 1 - ${discountCodes.useLimit}`,
      holds: sql<Holds>`(
        select json_agg(json_build_object('orderId', o.id, 'units', 1) order by o.created_at)
        from ${orders} o where o.id = any(${staleOrderIds}) and o.discount_code = ${code})`,
    })
    .from(discountCodes)
    .where(and(eq(discountCodes.code, code), isNotNull(discountCodes.useLimit)));
}
