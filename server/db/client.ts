import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";

/** The pool or a transaction. */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;

export interface Connection {
  db: Database;
  close(): Promise<void>;
}

export interface ConnectOptions {
  poolSize: number;
  /** How long a transaction may sit idle before PostgreSQL ends it. Unset means for ever. */
  idleTransactionMs?: number;
  /** When to give up on a statement, as on a database that has gone silent. Unset means never. */
  querySeconds?: number;
  socketPath?: string;
}

/** PostgreSQL's type `unknown`: "work the type out from the statement". */
const UNKNOWN_TYPE = 705;

export function connect(url: string, options: ConnectOptions): Connection {
  const pool = postgres(url, {
    max: options.poolSize,
    path: options.socketPath,
    // Named statements fail behind many transaction poolers.
    prepare: false,
    fetch_types: false,
    connect_timeout: 3,
    queue_timeout: options.querySeconds,
    query_timeout: options.querySeconds,
    cancel_timeout: 2,
    // The driver's own back-off grows to 20 s, and would prolong an outage by as much.
    backoff: () => 0.1 + Math.random() * 0.2,
    onnotice: () => {},
  });
  const client = adaptForDrizzle(pool, options.idleTransactionMs);
  return {
    db: drizzle({ client, casing: "snake_case" }),
    close: () => pool.end({ timeout: 5 }),
  };
}

/**
 * Makes sure that a paused process cannot hold row locks for ever.
 *
 * Each transaction gets its timeouts with SET LOCAL, the one form that a pooler respects. They
 * run only between statements, and the driver sends a statement with untyped parameters in two
 * trips, so it could be paused in the middle of one. With a declared type it needs one trip.
 */
function adaptForDrizzle(pool: postgres.Sql, idleMs: number | undefined): postgres.Sql {
  type Work = (sql: postgres.Sql) => Promise<unknown>;
  const declareType = (value: unknown) => pool.typed(value, UNKNOWN_TYPE);

  const adapt = (sql: postgres.Sql | postgres.TransactionSql) =>
    ({
      options: pool.options,
      unsafe: (text: string, values: unknown[] = []) =>
        sql.unsafe(text, values.map(declareType) as never[]),
      savepoint: (work: Work) =>
        (sql as postgres.TransactionSql).savepoint((inner) => work(adapt(inner))),
      begin: (work: Work) =>
        pool.begin(async (tx) => {
          if (idleMs === undefined) return work(adapt(tx));
          // A lock wait outlasts the idle timeout, so that it survives a paused holder.
          const timeouts = tx.unsafe(
            `set local idle_in_transaction_session_timeout = ${idleMs};
             set local lock_timeout = ${idleMs * 2}`,
          );
          const [, result] = await Promise.all([timeouts.execute(), work(adapt(tx))]);
          return result;
        }),
    }) as unknown as postgres.Sql;

  return adapt(pool);
}
