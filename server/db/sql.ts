import { type Placeholder, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

/** A moment on the database's clock, which is the only clock that all servers share. */
export function fromNow(ms: number | Placeholder): SQL<Date> {
  return sql`clock_timestamp() + ${ms} * interval '1 millisecond'`;
}

/**
 * Selected or returned by a statement, this lets its transaction commit without waiting for the
 * disk. It is local to that transaction, so it cannot leak to another through a pooler.
 */
export const skipDiskFlush = sql<string>`set_config('synchronous_commit', 'off', true)`;

/** The row of a statement that cannot return none. */
export function onlyRow<Row>(rows: Row[]): Row {
  const [row] = rows;
  if (!row) throw new Error("Expected a row, and found none");
  return row;
}

/** A list as one parameter, in PostgreSQL's notation for an array. */
export const arrayOf = (values: string[]) =>
  `{${values.map((value) => `"${value.replace(/["\\]/g, "\\$&")}"`)}}`;

/** As `inArray`, but the same statement for a list of any length, so that only one is prepared. */
export const isAnyOf = (column: PgColumn, values: string[]): SQL =>
  sql`${column} = any(${arrayOf(values)})`;
