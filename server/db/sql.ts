import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Database } from "./client";

/** A moment on the database's clock, which is the only clock that all servers share. */
export function fromNow(ms: number): SQL<Date> {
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

/** As `inArray`, but one parameter and one statement for a list of any length. */
export const isAnyOf = (column: PgColumn, values: string[]): SQL =>
  sql`${column} = any(${sql.param(values)})`;

export type Query<Result = unknown> = { prepare(name: string): { execute(): Promise<Result> } };

/** Runs a query in one round trip. Unprepared, one with parameters takes two on postgres.js. */
export const prepared = <Result>(query: Query<Result>) => query.prepare("").execute();

/** `Promise.all` for steps that may run in any order. Through a pooler, they run one by one. */
export async function together<Results extends unknown[]>(
  db: Database,
  ...steps: { [Index in keyof Results]: () => Promise<Results[Index]> }
): Promise<Results> {
  if (db.canPipeline) return Promise.all(steps.map((step) => step())) as Promise<Results>;
  const results = [];
  for (const step of steps) results.push(await step());
  return results as Results;
}

/**
 * Pipelines queries in one round trip. In a transaction they run in this order, so each sees the
 * locks and rows of those before it.
 */
export const inOrder = <Results extends unknown[]>(
  db: Database,
  ...queries: { [Index in keyof Results]: Query<Results[Index]> }
) => together(db, ...queries.map((query) => () => prepared(query))) as Promise<Results>;
