import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { readMigrations } from "@/server/db/migrate";
import { openDatabase } from "@/server/db/open";
import { openEmbeddedDatabase } from "@/server/dev/embedded-database";
import { readSettings } from "@/server/runtime/settings";
import { nextScript } from "../support/app-server";
import { createDatabase, hasPostgres } from "../support/database";
import { cleanEnvironment } from "../support/environment";
import { inParallel } from "../support/fixtures";
import { reservePort } from "../support/ports";

test("a production start with no settings exits, naming each one", async () => {
  const env = cleanEnvironment({ PORT: String(await reservePort()) });
  const { status, stderr } = spawnSync(process.execPath, [nextScript, "start", "-H", "127.0.0.1"], {
    env,
    encoding: "utf8",
    timeout: 60_000,
  });
  expect(status).toBe(1);
  expect(stderr.match(/\w+(?= is not set)/g)).toEqual([
    "DATABASE_URL",
    "APP_SECRET",
    "APP_URL",
    "STRIPE_SECRET_KEY",
    "STRIPE_PUBLISHABLE_KEY",
    "STRIPE_WEBHOOK_SECRET",
    "SMTP_URL",
  ]);
});

test.skipIf(!hasPostgres)("servers that start together migrate once", async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const settings = readSettings({ DATABASE_URL: database.url });
  const connections = await inParallel(6, () => openDatabase(settings));
  const applied = await connections[0].db.execute(sql`select from drizzle.__drizzle_migrations`);
  await Promise.all(connections.map((it) => it.close()));
  expect(applied).toHaveLength(readMigrations("drizzle").length);
});

test.skipIf(!hasPostgres)("`npm run migrate` migrates and exits", async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const env = cleanEnvironment({ DATABASE_URL: database.url, NODE_ENV: "production" });
  expect(spawnSync("npm", ["run", "migrate"], { env }).status).toBe(0);
  const { db, close } = await openDatabase(readSettings(env, "command"), { shouldMigrate: false });
  expect(await db.execute(sql`select from products`).finally(close)).toHaveLength(0);
});

test("the embedded database is refused while another process has it, and not once that has died", async () => {
  const directory = mkdtempSync(join(tmpdir(), "payonce-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const lockFile = join(directory, "database.pid");

  writeFileSync(lockFile, String(process.ppid));
  await expect(openEmbeddedDatabase(directory)).rejects.toThrow(
    `in use by process ${process.ppid}`,
  );

  writeFileSync(lockFile, String(spawnSync(process.execPath, ["-e", ""]).pid));
  const { db, close } = await openEmbeddedDatabase(directory);
  const add = (tx, index) => tx.execute(sql`select ${index}::int + 1 as sum`);
  const sums = await inParallel(40, (index) =>
    index % 2 ? add(db, index) : db.transaction((tx) => add(tx, index)),
  );
  await close();
  expect(sums.map(([row]) => row.sum)).toEqual(Array.from({ length: 40 }, (_, index) => index + 1));
});

test.skipIf(!hasPostgres)(
  "`npm run seed` migrates and loads the catalog, and again changes nothing",
  async () => {
    const database = await createDatabase();
    onTestFinished(database.drop);
    const env = cleanEnvironment({ DATABASE_URL: database.url, NODE_ENV: "production" });
    const seed = () =>
      spawnSync("npm", ["run", "--silent", "seed"], { env, encoding: "utf8" }).stdout;
    expect([seed(), seed()].map((it) => it.match(/\d+ products/)[0])).toEqual([
      "9 products",
      "0 products",
    ]);
  },
);
