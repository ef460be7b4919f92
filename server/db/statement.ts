import { type Placeholder, type SQL, sql } from "drizzle-orm";
import type { Database } from "./client";

type Values = Record<string, unknown>;
type Builder<Result> = { prepare(name: string): { execute(values: Values): Promise<Result> } };

/** A query with placeholders, prepared on whichever `db` it is given. */
export function statement<Result>(build: (db: Database) => Builder<Result>) {
  const run = (db: Database, values: Values = {}) => build(db).prepare("").execute(values);
  return Object.assign(run, { andCommit: run });
}

export type Given<Name extends string> = Record<Name, string | Placeholder | SQL>;

export function placeholders<Name extends string>(...names: Name[]): Record<Name, Placeholder> {
  return Object.fromEntries(names.map((name) => [name, sql.placeholder(name)])) as never;
}
