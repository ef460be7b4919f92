import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { unitsToShip } from "@/lib/units";
import { discountCodes } from "../../catalog/schema";
import type { Database } from "../../db/client";
import { isAnyOf } from "../../db/sql";
import { payments } from "../../payments/schema";
import { readOrderLines } from "../lines";
import { byAge } from "../paging";
import { awaitsShipping, orderLines, orders } from "../schema";
import { orderSummary, PAGE_SIZE } from "./columns";

export async function pageOfOrders(
  db: Database,
  matches: SQL | undefined,
  first: "newest" | "oldest",
  cursor?: string | null,
) {
  const { isAfterCursor, order } = byAge(db, orders, first, cursor);
  const rows = await db
    .select(orderSummary)
    .from(orders)
    .where(and(matches, isAfterCursor))
    .orderBy(...order)
    .limit(PAGE_SIZE + 1);
  const page = rows.slice(0, PAGE_SIZE);
  return { orders: page, nextCursor: rows.length > PAGE_SIZE ? (page.at(-1)?.id ?? null) : null };
}

/** The longest wait comes first. Each line has the units that are still to be packed. */
export async function listToShip(db: Database, cursor?: string | null) {
  const page = await pageOfOrders(db, awaitsShipping(orders), "oldest", cursor);
  const ids = page.orders.map((order) => order.id);
  const { id, address, shippingName } = orders;
  const [lines, destinations] = await Promise.all([
    readOrderLines(db, ids),
    db.select({ id, address, shippingName }).from(orders).where(isAnyOf(id, ids)),
  ]);
  const toPack = (orderId: string) =>
    lines
      .filter((line) => line.orderId === orderId && unitsToShip(line) > 0)
      .map((line) => ({ productId: line.productId, name: line.name, quantity: unitsToShip(line) }));
  return {
    ...page,
    orders: page.orders.map((order) => ({
      ...order,
      ...destinations.find((it) => it.id === order.id),
      lines: toPack(order.id),
    })),
  };
}

const isDebitProcessing = sql`${payments.status} = 'processing'`;

export const countDebits = (db: Database) => db.$count(payments, isDebitProcessing);

/** Orders whose debit is processing, oldest first. */
export function listDebits(db: Database, cursor?: string | null) {
  const ids = db.select({ id: payments.orderId }).from(payments).where(isDebitProcessing);
  // As an array, or PostgreSQL may go through all orders from the oldest to find these recent ones.
  return pageOfOrders(db, sql`${orders.id} = any(array${ids})`, "oldest", cursor);
}

/** Unpaid orders that hold limited stock or a use of a limited code, oldest first. */
export function listHolds(db: Database) {
  const holdsStock = sql`(select bool_or(${orderLines.tookStock}) from ${orderLines}
    where ${orderLines.orderId} = ${orders.id})`;
  return db
    .select(orderSummary)
    .from(payments)
    .innerJoin(orders, eq(orders.id, payments.orderId))
    .leftJoin(discountCodes, eq(discountCodes.code, orders.discountCode))
    .where(
      and(
        sql`${payments.status} = 'pending'`,
        isNull(payments.reviewReason),
        sql`(${holdsStock} or ${discountCodes.useLimit} is not null)`,
      ),
    )
    .orderBy(payments.createdAt)
    .limit(PAGE_SIZE);
}
