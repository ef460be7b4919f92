import { DATA_DIRECTORY, type Settings, SetupError } from "../settings";
import { type Connection, connect } from "./client";
import { migrate } from "./migrate";

/** Opens PostgreSQL, or the embedded database when there is no `DATABASE_URL`, and migrates. */
export async function openDatabase(
  settings: Settings,
  { shouldMigrate = true } = {},
): Promise<Connection> {
  const connection = settings.DATABASE_URL
    ? connect(settings.DATABASE_URL, {
        poolSize: settings.DATABASE_POOL_SIZE,
        // Below the lease, so that a paused owner's locks are gone by the time its key is free.
        idleTransactionMs: Math.round((settings.IDEMPOTENCY_LEASE_MS * 2) / 3),
      })
    : await openEmbedded();
  try {
    if (shouldMigrate) await migrate(connection.db);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return connection;
}

async function openEmbedded(): Promise<Connection> {
  // A constant in a production build, which keeps PGlite out of it.
  if (process.env.NODE_ENV !== "production") {
    const { openEmbeddedDatabase } = await import("./embedded");
    return openEmbeddedDatabase(DATA_DIRECTORY);
  }
  throw new SetupError("DATABASE_URL is not set");
}
