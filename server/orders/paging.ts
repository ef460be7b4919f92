import { and, asc, desc, eq, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { orders } from "./schema";

/**
 * Keyset paging by age, which costs the same on any page. `cursor` is the id of the last row on the
 * page before. Its time is read in the database, because a `Date` would lose the microseconds.
 */
export function byAge(
  db: Database,
  table: PgTable & Record<"id" | "createdAt", PgColumn>,
  first: "newest" | "oldest",
  cursor?: string | null,
) {
  const { id, createdAt } = table;
  const [direction, beyond] = first === "newest" ? [desc, sql`<`] : [asc, sql`>`];
  const last = cursor && db.select({ createdAt, id }).from(table).where(eq(id, cursor));
  return {
    isAfterCursor: last ? sql`(${createdAt}, ${id}) ${beyond} ${last}` : undefined,
    order: [direction(createdAt), direction(id)],
  };
}

interface Search {
  /** An order must belong to one of these customers, or meet one of the conditions below. */
  customerIds: string[];
  /** Conditions that any number of orders may meet. */
  broad?: SQL[];
  /** Conditions that few orders meet, and for which going by age could mean going through all. */
  narrow?: SQL[];
  /** What it must meet besides. */
  filter?: SQL;
  cursor?: string | null;
  limit: number;
}

/**
 * Selects a few orders, among which are the newest `limit` that match. Each customer and condition
 * gets its own walk along an index, which stops at the limit. Given an `or` of them, PostgreSQL
 * would either sort every match, or go through all orders by age.
 */
export function isAmongNewest(db: Database, search: Search): SQL {
  const { customerIds, broad = [], narrow = [], filter, cursor, limit } = search;
  const { isAfterCursor, order } = byAge(db, orders, "newest", cursor);
  // No index has this order, so the matches are found first and then sorted.
  const sorted = [desc(sql`${orders.createdAt} + interval '0'`), desc(orders.id)];
  const newest = (condition: SQL, by = order) =>
    db
      .select({ id: orders.id })
      .from(orders)
      .where(and(condition, filter, isAfterCursor))
      .orderBy(...by)
      .limit(limit);
  const ofCustomers = sql`(select newest.id
    from unnest(${sql.param(customerIds)}::uuid[]) as customer (id),
    lateral ${newest(sql`${orders.customerId} = customer.id`)} as newest)`;
  const all = sql.join(
    [ofCustomers, ...broad.map((it) => newest(it)), ...narrow.map((it) => newest(it, sorted))],
    sql` union all `,
  );
  return sql`${orders.id} = any(array(${all}))`;
}
