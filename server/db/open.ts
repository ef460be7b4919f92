import { sql } from "drizzle-orm";
import { createReadinessProbe, watchQueryErrors } from "../runtime/health";
import type { Runtime } from "../runtime/runtime";
import { DATA_DIRECTORY, type Settings, SetupError } from "../runtime/settings";
import { connect } from "./client";
import { migrate } from "./migrate";
import { explainTlsFailure } from "./tls";

/** With the wait for the cancel, this still ends in a 503 within the browser's 15 s. */
const QUERY_SECONDS = 10;
/** Short, so that a connection to a server that has gone silent is soon replaced. */
const PROBE_SECONDS = 3;
/** A database that scales to zero may stay awake for as long as any connection is open. */
const IDLE_SECONDS = 20;

type OpenDatabase = Pick<Runtime, "db" | "pool" | "patientDb" | "checkReadiness"> & {
  close(): Promise<void>;
};

/** Opens PostgreSQL, or the embedded database when there is no `DATABASE_URL`, and migrates. */
export async function openDatabase(
  settings: Settings,
  { shouldMigrate = true } = {},
): Promise<OpenDatabase> {
  const database = settings.DATABASE_URL
    ? await openPostgres(settings.DATABASE_URL, settings).catch((error) => {
        throw explainTlsFailure(error);
      })
    : await openEmbedded();
  try {
    if (shouldMigrate) await migrate(database.patientDb);
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}

async function openPostgres(
  url: string,
  { DATABASE_POOL_SIZE: poolSize, IDEMPOTENCY_LEASE_MS }: Settings,
): Promise<OpenDatabase> {
  const first = connect(url, { poolSize: 1 });
  const found = await first.db.execute(sql`select pg_backend_pid() as pid`).finally(first.close);
  // A transaction pooler makes up the process id that it gives in the handshake.
  const isDirect = found[0]?.pid === found.state.pid;

  // Below the lease, so that a paused owner's locks are gone by the time its key is free.
  const idleTransactionMs = Math.round((IDEMPOTENCY_LEASE_MS * 2) / 3);
  const common = { poolSize: 1, idleSeconds: IDLE_SECONDS, idleTransactionMs };
  const main = connect(url, { ...common, poolSize, isDirect, querySeconds: QUERY_SECONDS });
  // A pool size of 1 is for a server that allows only one connection.
  const isShared = poolSize === 1;
  const patient = isShared ? main : connect(url, common);
  // Its own connection, so that a rush which fills the pool does not fail the health check.
  const probe = isShared ? main : connect(url, { ...common, querySeconds: PROBE_SECONDS });
  const pools = [...new Set([main, patient, probe])];

  /** After a failover the old primary can stay up. A new connection looks the name up again. */
  const onReadOnly = () => void Promise.all(pools.map(({ pool }) => pool.close()));
  const stopWatching = watchQueryErrors(probe.db, idleTransactionMs, onReadOnly);

  return {
    db: main.db,
    pool: main.pool,
    patientDb: patient.db,
    checkReadiness: createReadinessProbe(probe.db, { isShared, onReadOnly }),
    async close() {
      stopWatching();
      await Promise.all(pools.map((pool) => pool.close()));
    },
  };
}

async function openEmbedded(): Promise<OpenDatabase> {
  // A constant in a production build, which keeps PGlite out of it.
  if (process.env.NODE_ENV !== "production") {
    const { openEmbeddedDatabase } = await import("../dev/embedded-database");
    const { db, pool, close } = await openEmbeddedDatabase(DATA_DIRECTORY);
    const checkReadiness = createReadinessProbe(db, { isShared: true });
    return { db, pool, patientDb: db, checkReadiness, close };
  }
  throw new SetupError("DATABASE_URL is not set");
}
