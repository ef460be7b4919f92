import { sql } from "drizzle-orm";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { createDriver } from "./driver";

/** The pool or a transaction. */
export type Database = PgDatabase<PostgresJsQueryResultHKT>;

export interface Connection {
  db: Database;
  close(): Promise<void>;
}

export interface ConnectOptions {
  poolSize: number;
  /** With no pooler in between, a session can keep settings, and statements with their plans. */
  isDirect?: boolean;
  /** How long a transaction may sit idle before PostgreSQL ends it. Unset means for ever. */
  idleTransactionMs?: number;
  /** When to give up on a statement, as on a database that has gone silent. Unset means never. */
  querySeconds?: number;
  socketPath?: string;
}

/**
 * A plan that is kept outlives the small table that it was made for. Without this, a quiet shop's
 * first rush would scan for every key until the next ANALYZE. JIT is off because a scan that has no
 * alternative then looks costly enough to compile.
 */
const PLAN_FOR_GROWTH = { enable_seqscan: "off", jit: "off" };

export function connect(url: string, options: ConnectOptions): Connection {
  const { isDirect = false, idleTransactionMs: idleMs } = options;
  // So that a paused process cannot hold row locks for ever. A lock wait outlasts the idle timeout,
  // and so survives a paused holder.
  const timeouts = idleMs
    ? { idle_in_transaction_session_timeout: idleMs, lock_timeout: idleMs * 2 }
    : {};
  // SET LOCAL is the one form that a pooler respects.
  const setLocal = Object.entries(timeouts).map(([name, ms]) => `set local ${name} = ${ms}`);
  const pool = postgres(url, {
    prepare: isDirect,
    connection: isDirect ? { ...timeouts, ...PLAN_FOR_GROWTH } : {},
    max: options.poolSize,
    path: options.socketPath,
    fetch_types: false,
    connect_timeout: 3,
    queue_timeout: options.querySeconds,
    query_timeout: options.querySeconds,
    cancel_timeout: 2,
    // The driver's own back-off grows to 20 s, and would prolong an outage by as much.
    backoff: () => 0.1 + Math.random() * 0.2,
    onnotice: () => {},
  });
  const driver = createDriver(pool, ["begin", ...(isDirect ? [] : setLocal)]);
  const client = { ...driver, options: pool.options } as postgres.Sql;
  return {
    db: drizzle({ client, casing: "snake_case" }),
    close: () => pool.end({ timeout: 5 }),
  };
}

/**
 * Whether the session that answers is the one that was connected to. A transaction pooler makes up
 * a process id for the connection.
 */
export async function isDirectConnection(db: Database): Promise<boolean> {
  const result = await db.execute(sql`select pg_backend_pid() as pid`);
  return result[0]?.pid === result.state.pid;
}
