import { randomBytes } from "node:crypto";
import postgres from "postgres";
import { loadDemoCatalog } from "@/server/catalog/demo/seed";
import { openDatabase } from "@/server/db/open";
import { readSettings } from "@/server/runtime/settings";
import { reservePort } from "./ports";

/** False on the embedded database, which runs one transaction at a time and so has no races. */
export const hasPostgres = Boolean(process.env.TEST_DATABASE_URL);

export type TestDatabase = { url: string; drop(): Promise<void> };

const embeddedUrls = new Set<string>();

/** Whether `createDatabase` gave this URL to an embedded database, which takes one connection. */
export function isEmbedded(databaseUrl: string): boolean {
  return embeddedUrls.has(databaseUrl);
}

/** The app's settings for a database from `createDatabase`. */
export function databaseSettings(databaseUrl: string): Record<string, string> {
  return {
    DATABASE_URL: databaseUrl,
    ...(isEmbedded(databaseUrl) && { DATABASE_POOL_SIZE: "1" }),
  };
}

/** A fresh, empty database: on the PostgreSQL server if there is one, otherwise in memory. */
export async function createDatabase(
  serverUrl = process.env.TEST_DATABASE_URL,
  template = "template1",
): Promise<TestDatabase> {
  if (!serverUrl) return createEmbeddedDatabase();
  const name = `payonce_test_${randomBytes(8).toString("hex")}`;
  await execute(serverUrl, `create database ${name} template ${template}`);
  const url = new URL(serverUrl);
  url.pathname = `/${name}`;
  return {
    url: url.href,
    drop: () => execute(serverUrl, `drop database if exists ${name} with (force)`),
  };
}

/** With the tables and the demo catalog. Copying the run's template takes a fraction of migrating. */
export async function createShopDatabase(serverUrl?: string): Promise<TestDatabase> {
  const template = process.env.TEST_SHOP_TEMPLATE;
  if (template && !serverUrl) return createDatabase(undefined, template);
  const database = await createDatabase(serverUrl);
  try {
    const { db, close } = await openDatabase(readSettings(databaseSettings(database.url)));
    await loadDemoCatalog(db).finally(close);
    return database;
  } catch (error) {
    await database.drop();
    throw error;
  }
}

async function execute(serverUrl: string, statement: string): Promise<void> {
  const sql = postgres(serverUrl, { max: 1, onnotice: () => {} });
  try {
    await sql.unsafe(statement);
  } finally {
    await sql.end({ timeout: 1 });
  }
}

let emptyCluster: Promise<Blob> | undefined;

async function createEmbeddedDatabase(): Promise<TestDatabase> {
  const { PGlite } = await import("@electric-sql/pglite");
  const { PGLiteSocketServer } = await import("@electric-sql/pglite-socket");
  // Creating a cluster takes seconds, and loading a copy of one a fraction of that.
  emptyCluster ??= PGlite.create().then((first) =>
    first.dumpDataDir("none").finally(() => first.close()),
  );
  const db = await PGlite.create({ loadDataDir: await emptyCluster });
  const port = await reservePort();
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port, maxConnections: 1 });
  await server.start();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  embeddedUrls.add(url);
  return {
    url,
    async drop() {
      if (db.closed) return;
      await server.stop();
      await db.close();
    },
  };
}
