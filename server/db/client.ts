import { once } from "node:events";
import { createConnection } from "node:net";
import { sql } from "drizzle-orm";
import type { PgDatabase } from "drizzle-orm/pg-core";
import { drizzle, type PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { needsVerifiedTls } from "./tls";

/** The pool or a transaction. */
export type Database = PgDatabase<PostgresJsQueryResultHKT> & { canPipeline?: boolean };

/** A timeout that is left out means none. */
interface ConnectOptions {
  poolSize: number;
  /** With no pooler in between, a session keeps its settings and prepared statements. */
  isDirect?: boolean;
  idleTransactionMs?: number;
  querySeconds?: number;
  idleSeconds?: number;
  socketPath?: string;
}

/** A database that has scaled to zero holds a new connection until it has woken. */
const WAKE_SECONDS = 30;
const CANCEL_SECONDS = 2;

export function connect(url: string, options: ConnectOptions) {
  const { isDirect = false, idleTransactionMs: idleMs, idleSeconds, querySeconds } = options;
  // A paused process must not hold locks for ever, and whoever waits for one outlasts it.
  const timeouts = idleMs
    ? { idle_in_transaction_session_timeout: idleMs, lock_timeout: idleMs * 2 }
    : {};
  const silence =
    idleSeconds && querySeconds && Math.max(idleSeconds, querySeconds) + 2 * CANCEL_SECONDS;
  const applicationName = url.includes("application_name=") ? undefined : "payonce";
  const pool = postgres(url, {
    prepare: isDirect,
    connection: { application_name: applicationName, ...(isDirect && timeouts) },
    // Supabase's pooler hangs on a pipelined statement. In a transaction, `canPipeline` decides.
    max_pipeline: isDirect ? undefined : 1,
    // Not through a pooler, which may report the state of an earlier server.
    target_session_attrs: isDirect ? "read-write" : undefined,
    ssl: needsVerifiedTls(url) ? "verify-full" : undefined,
    max: options.poolSize,
    path: options.socketPath,
    socket: silence ? socketsWithTimeout(silence) : undefined,
    fetch_types: false,
    connect_timeout: querySeconds ?? WAKE_SECONDS,
    idle_timeout: idleSeconds,
    queue_timeout: querySeconds,
    query_timeout: querySeconds,
    cancel_timeout: CANCEL_SECONDS,
    // The default grows to 20 s, and would prolong an outage by as much.
    backoff: () => 0.1 + Math.random() * 0.2,
    onnotice: () => {},
  });

  const db: Database = Object.assign(drizzle({ client: pool, casing: "snake_case" }), {
    canPipeline: true,
  });
  const begin = db.transaction.bind(db);
  // SET LOCAL is the only kind of setting that a pooler keeps apart from other clients'.
  const setLocal = Object.entries(timeouts).map(([name, ms]) => `set local ${name} = ${ms};`);
  db.transaction = (work, config) =>
    begin(async (tx) => {
      if (idleMs && !isDirect) await tx.execute(sql.raw(setLocal.join("")));
      return work(Object.assign(tx, { canPipeline: isDirect }));
    }, config);
  return { db, pool, close: () => pool.end({ timeout: 5 }) };
}

/** A closing connection stays in the pool until the server answers, which a lost host never does. */
const socketsWithTimeout =
  (seconds: number) =>
  async ({ path }: { path?: string | false }, host: string, port: number) => {
    const socket = createConnection(path ? { path } : { host, port }).setNoDelay();
    socket.setTimeout(seconds * 1000, () => {
      socket.destroy(Object.assign(new Error("The database is silent"), { code: "ETIMEDOUT" }));
    });
    await once(socket, "connect");
    return socket;
  };
