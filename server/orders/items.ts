import { and, eq, isNotNull, ne, not, type SQL, sql } from "drizzle-orm";
import { type Customer, isOwnedBy } from "../auth/customers";
import { staleOrderIds } from "../catalog/stock";
import type { Database } from "../db/client";
import { paymentKeys, payments, refunds } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { type OrderLine, orderLines, orders } from "./schema";

// An item is anything that is sold without a cart, such as a booking. It is one line of an order
// and has no row of its own, so who holds it follows from the orders alone.

/** Like a product's stock, an item is on sale again once a payment for it has stalled. */
const isStale = sql`${orders.id} = any(${staleOrderIds})`;

/** Stripe may still refuse such a refund, which would give the unit back to its order. */
const hasUnsentRefund = sql`exists (select from ${refunds} r
  where r.payment_id = ${payments.id} and r.status = 'pending' and r.stripe_refund_id is null)`;

const selectHolders = (db: Database, condition: SQL | undefined) =>
  db
    .select({
      itemId: orderLines.productId,
      item: orderLines.item,
      orderId: orderLines.orderId,
      status: orders.status,
      customerId: orders.customerId,
      email: orders.email,
    })
    .from(orderLines)
    .innerJoin(orders, eq(orders.id, orderLines.orderId))
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .where(
      and(
        isNotNull(orderLines.item),
        ne(orders.status, "canceled"),
        sql`(${orderLines.calledOff} = 0 or ${hasUnsentRefund})`,
        // A forgotten order holds nothing until it is adopted or accepted.
        sql`(${orders.status} = 'paid' or ${payments.reviewReason} is distinct from 'forgotten')`,
        condition,
      ),
    );

/** A subquery with a row for each order that holds an item: `paid`, or `pending` while it is paid for. */
export const itemHolders = (db: Database) => selectHolders(db, not(isStale)).as("holders");

type ItemLine = Pick<OrderLine, "orderId" | "productId" | "name" | "item">;

/** For an order that counts as a holder in this transaction. Refuses if it is one too many. */
export async function holdItem(tx: Database, line: ItemLine, buyerIds: string[]): Promise<void> {
  const stock = line.item?.stock ?? null;
  if (stock === null) return;
  // There is no row to lock. The count is a later statement, so it sees whoever had the lock before.
  await tx.execute(
    sql`select pg_advisory_xact_lock(hashtext('payonce item'), hashtext(${line.productId}))`,
  );
  const holders = await selectHolders(tx, eq(orderLines.productId, line.productId));
  if (holders.length <= stock) return;
  const isRepeat = holders.some(
    (it) => it.orderId !== line.orderId && buyerIds.includes(it.customerId),
  );
  throw preconditionFailed(
    "out_of_stock",
    isRepeat
      ? `You already have an order for “${line.name}”. You have not been charged for another.`
      : `“${line.name}” is no longer available. You have not been charged.`,
  );
}

/** In one statement, so that a hold which another buyer is releasing is counted exactly once. */
export function readItemShortage(db: Database, itemId: string, stock: number) {
  const holders = selectHolders(db, eq(orderLines.productId, itemId)).as("holders");
  return db
    .select({
      missing: sql`count(*) + 1 - ${stock}::int`.mapWith(Number),
      holds: sql<{ orderId: string; units: number }[] | null>`
        json_agg(json_build_object('orderId', ${holders.orderId}, 'units', 1))
        filter (where ${holders.orderId} = any(${staleOrderIds}))`,
    })
    .from(holders);
}

/** The key of a pending payment that began on this page, which a new tab must see to its end. */
export async function findLiveKey(db: Database, customer: Customer, page: string) {
  const pending = await db
    .select({ key: paymentKeys.key, item: orderLines.item })
    .from(payments)
    .innerJoin(orderLines, eq(orderLines.orderId, payments.orderId))
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(
      and(
        isOwnedBy(payments.customerId, customer),
        sql`${payments.settledAt} is null and ${payments.status} = 'pending'`,
        isNotNull(orderLines.item),
      ),
    )
    .orderBy(payments.createdAt, paymentKeys.createdAt);
  return pending.find(({ item }) => item?.page === page)?.key ?? null;
}
