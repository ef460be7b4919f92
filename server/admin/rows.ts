import { and, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { byAge } from "../db/paging";
import { refunding } from "../shop/orders";
import { orders } from "../shop/schema";

export const PAGE_SIZE = 50;

/** A time as text, so that a page on the server and a query from the browser get the same type. */
export function iso<Column extends PgColumn>(column: Column) {
  return sql`${column}`.mapWith((value) =>
    (column.mapFromDriverValue(value) as Date).toISOString(),
  ) as SQL<Column["_"]["notNull"] extends true ? string : string | null>;
}

/** What every list of orders shows. */
export const orderSummary = {
  id: orders.id,
  kind: orders.kind,
  status: orders.status,
  email: orders.email,
  total: orders.total,
  refunded: orders.refunded,
  refunding,
  chargedBack: orders.chargedBack,
  isCanceledByShop: orders.isCanceledByShop,
  currency: orders.currency,
  createdAt: iso(orders.createdAt),
};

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
