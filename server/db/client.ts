import { sql } from "drizzle-orm";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { createDriver } from "./driver";
import { socketsWithTimeout } from "./socket";
import { needsVerifiedTls } from "./tls";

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
  /** When to close a connection that is not in use. Unset means never. */
  idleSeconds?: number;
  /** Called when a write fails because the server is read-only. */
  onReadOnly?(): void;
  socketPath?: string;
}

/** A database that has scaled to zero holds a new connection until it has woken. */
const WAKE_SECONDS = 30;
const CANCEL_SECONDS = 2;

/**
 * A plan that is kept outlives the small table that it was made for. Without this, a quiet shop's
 * first rush would scan for every key until the next ANALYZE. JIT is off because a scan that has no
 * alternative then looks costly enough to compile.
 */
const PLAN_FOR_GROWTH = { enable_seqscan: "off", jit: "off" };

export function connect(url: string, options: ConnectOptions) {
  const { isDirect = false, idleTransactionMs: idleMs, idleSeconds, querySeconds } = options;
  // So that a paused process cannot hold row locks for ever. A lock wait outlasts the idle timeout,
  // and so survives a paused holder.
  const timeouts = idleMs
    ? { idle_in_transaction_session_timeout: idleMs, lock_timeout: idleMs * 2 }
    : {};
  // SET LOCAL is the one form that a pooler respects.
  const setLocal = Object.entries(timeouts).map(([name, ms]) => `set local ${name} = ${ms}`);
  const silenceSeconds =
    idleSeconds && querySeconds && Math.max(idleSeconds, querySeconds) + 2 * CANCEL_SECONDS;
  const pool = postgres(url, {
    prepare: isDirect,
    connection: isDirect ? { ...timeouts, ...PLAN_FOR_GROWTH } : {},
    // Supabase's pooler hangs on a statement that is sent before the last has been answered.
    max_pipeline: isDirect ? undefined : 1,
    // Not through a pooler, which may greet a client with what it remembers of an earlier server.
    target_session_attrs: isDirect ? "read-write" : undefined,
    ssl: needsVerifiedTls(url) ? "verify-full" : undefined,
    max: options.poolSize,
    path: options.socketPath,
    socket: silenceSeconds ? socketsWithTimeout(silenceSeconds) : undefined,
    fetch_types: false,
    connect_timeout: querySeconds ?? WAKE_SECONDS,
    idle_timeout: idleSeconds,
    queue_timeout: querySeconds,
    query_timeout: querySeconds,
    cancel_timeout: CANCEL_SECONDS,
    // The driver's own back-off grows to 20 s, and would prolong an outage by as much.
    backoff: () => 0.1 + Math.random() * 0.2,
    onnotice: () => {},
  });
  const driver = createDriver(pool, ["begin", ...(isDirect ? [] : setLocal)], {
    canPipeline: isDirect,
    onReadOnly: options.onReadOnly,
  });
  const client = { ...driver, options: pool.options } as postgres.Sql;
  return {
    db: drizzle({ client, casing: "snake_case" }) as Database,
    /** Closes each connection once its work is done. Later statements open new ones. */
    reconnect: () => void pool.close(),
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
