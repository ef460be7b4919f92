import { rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { pgTable, text } from "drizzle-orm/pg-core";
import { migrate as migrateWithDrizzle } from "drizzle-orm/postgres-js/migrator";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "@/e2e/support/database";
import { cleanEnvironment, projectRoot } from "@/e2e/support/environment";
import { runProcess } from "@/e2e/support/processes";
import { connect } from "@/server/db/client";
import { migrate } from "@/server/db/migrate";
import { createSandbox, read, readJson, write } from "./made-up-releases";

const kit = createRequire(import.meta.url)("drizzle-kit/api");
const IMPORT = 'import { pgTable, text } from "drizzle-orm/pg-core";';

/** The release's one table over time. Each is older than any migration that a test generates. */
const STEPS = [
  { table: "customers", columns: [], sql: "create table customers (id text primary key)" },
  { table: "customers", columns: ["email"], sql: "alter table customers add email text" },
  { table: "buyers", columns: ["email"], sql: "alter table customers rename to buyers" },
];

function releasedFiles(count) {
  const files = {};
  const entries = STEPS.slice(0, count).map(({ table, columns, sql }, idx) => {
    const fields = Object.fromEntries(columns.map((name) => [name, text()]));
    const schema = { table: pgTable(table, { id: text().primaryKey(), ...fields }) };
    const snapshot = kit.generateDrizzleJson(schema);
    if (table === "buyers") snapshot._meta.tables = { '"public"."customers"': '"public"."buyers"' };
    files[`drizzle/meta/000${idx}_snapshot.json`] = {
      ...snapshot,
      id: `${idx}`,
      prevId: `${idx - 1}`,
    };
    files[`drizzle/000${idx}_released.sql`] = sql;
    files["server/auth/schema.ts"] = `${IMPORT}
export const customers = pgTable("${table}", {
  id: text().primaryKey(),
  // The owner's

  // PayOnce's
  ${columns.map((name) => `${name}: text(),`)}
});\n`;
    return { idx, when: idx + 1, tag: `000${idx}_released` };
  });
  return {
    ...files,
    "drizzle/meta/_journal.json": { version: "7", dialect: "postgresql", entries },
  };
}

/** A table with a foreign key to the release's, and a column in the release's. */
function addOwnTables(shop) {
  symlinkSync(join(projectRoot, "node_modules"), join(shop, "node_modules"));
  const schema = read(shop, "server/auth/schema.ts");
  write(shop, {
    "server/auth/schema.ts": schema.replace("// The owner's", "nickname: text(),"),
    "server/bookings/schema.ts": `${IMPORT}
import { customers } from "../auth/schema";
export const bookings = pgTable("bookings", { customerId: text().references(() => customers.id) });`,
  });
}

function run(shop, command, ...args) {
  const PATH = `${join(projectRoot, "node_modules/.bin")}:${process.env.PATH}`;
  return runProcess(command, args, { cwd: shop, env: cleanEnvironment({ PATH }) });
}
const generate = (shop, name) => run(shop, "tsx", "server/cli/generate.ts", "--name", name);

async function emptyDatabase() {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  const { db, close } = connect(url, { poolSize: 1 });
  onTestFinished(close);
  return db;
}

const BOOK = sql`with customer as (insert into customers (id, nickname) values ('1', 'Al') returning id)
  insert into bookings select id from customer`;

async function expectSameAsNew(db, shop) {
  const fresh = await emptyDatabase();
  await migrate(fresh, join(shop, "drizzle"));
  const columns = sql`select table_name, column_name from information_schema.columns
    where table_schema = 'public' order by 1, 2`;
  expect([...(await fresh.execute(columns))]).toEqual([...(await db.execute(columns))]);
}

test("a shop generates only its own changes, across releases that change and rename its tables", async () => {
  const { shop, release, commit, git } = createSandbox();
  const db = await emptyDatabase();
  release("1.0.0", releasedFiles(1)).run([shop]);
  addOwnTables(shop);
  await generate(shop, "bookings");
  expect(git(shop, "status", "--short", "drizzle")).toBe("?? drizzle/shop/");
  await migrate(db, join(shop, "drizzle"));
  await db.execute(BOOK);
  commit(shop);

  expect(release("3.0.0", releasedFiles(3)).run([shop, "--update"]).stderr).toBe("");
  await generate(shop, "renamed");
  // Drizzle names a foreign key after both of its tables.
  expect(
    read(shop, "drizzle/shop/0001_renamed.sql").match(/^ALTER TABLE "\w+" \w+ \w+|^CREATE|^DROP/gm),
  ).toEqual(['ALTER TABLE "bookings" DROP CONSTRAINT', 'ALTER TABLE "bookings" ADD CONSTRAINT']);
  await migrate(db, join(shop, "drizzle"));
  expect(await db.execute(sql`select * from buyers join bookings on id = customer_id`)).toEqual([
    { id: "1", nickname: "Al", email: null, customer_id: "1" },
  ]);
  await expectSameAsNew(db, shop);
});

test("a shop with no history, and a migration among the release's, loses and repeats nothing", async () => {
  const { shop, release, commit, git } = createSandbox();
  const db = await emptyDatabase();
  const old = release("1.0.0", releasedFiles(1));
  old.run([shop]);
  rmSync(join(shop, ".git"), { recursive: true });
  addOwnTables(shop);
  const options = ["--dialect=postgresql", "--casing=snake_case", "--schema=server/*/schema.ts"];
  await run(shop, "drizzle-kit", "generate", ...options, "--out=drizzle", "--name=bookings");
  await migrateWithDrizzle(db, { migrationsFolder: join(shop, "drizzle") });
  await db.execute(BOOK);
  git(shop, "init");
  commit(shop);

  const next = release("2.0.0", releasedFiles(2));
  expect(next.run([shop, "--update", "--from", old.folder]).stderr).toBe("");
  expect(await generate(shop, "nothing")).toContain("No schema changes");
  expect(git(shop, "status", "--short")).toBe("");
  expect(readJson(shop, "drizzle/shop/meta/_journal.json").entries).toMatchObject([
    { tag: "0001_bookings", after: "0000_released" },
  ]);
  await migrate(db, join(shop, "drizzle"));
  expect(await db.execute(sql`select * from customers join bookings on id = customer_id`)).toEqual([
    { id: "1", nickname: "Al", email: null, customer_id: "1" },
  ]);
  await expectSameAsNew(db, shop);
});
