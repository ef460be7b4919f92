import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { migrate as migrateWithDrizzle } from "drizzle-orm/postgres-js/migrator";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "@/server/db/client";
import { migrate } from "@/server/db/migrate";
import { startBackend } from "../support/backend";
import { createDatabase } from "../support/database";

const FIRST = { tag: "first", when: 10, sql: "create table log (id serial, old_name text)" };
const logging = (tag, when, after?) => {
  return { tag, when, after, sql: `insert into log values (default, '${tag}')` };
};

function folderOf(released, own?) {
  const root = mkdtempSync(join(tmpdir(), "payonce-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, entries] of Object.entries({ ".": released, ...(own && { shop: own }) })) {
    mkdirSync(join(root, path, "meta"), { recursive: true });
    writeFileSync(join(root, path, "meta/_journal.json"), JSON.stringify({ entries }));
    for (const entry of entries) writeFileSync(join(root, path, `${entry.tag}.sql`), entry.sql);
  }
  return root;
}

async function emptyDatabase() {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  const { db, close } = connect(url, { poolSize: 1 });
  onTestFinished(close);
  const rows = () => db.execute(sql`select * from log order by id`);
  return { db, logged: async () => (await rows()).map((row) => Object.values(row)[1]) };
}

test("a release's migration is applied though the shop has applied a newer one", async () => {
  const { db, logged } = await emptyDatabase();
  const own = [logging("own", 30, "first")];
  await migrate(db, folderOf([FIRST], own));
  const updated = folderOf([FIRST, logging("released", 20)], own);
  await migrate(db, updated);
  await migrate(db, updated);
  expect(await logged()).toEqual(["own", "released"]);
});

test("a shop's migration is applied though a newer one of a release has been", async () => {
  const { db, logged } = await emptyDatabase();
  const released = [FIRST, logging("released", 30)];
  await migrate(db, folderOf(released));
  await migrate(db, folderOf(released, [logging("own", 20, "first")]));
  expect(await logged()).toEqual(["released", "own"]);
});

test("a shop's migration that Drizzle applied from the shared folder is not applied again", async () => {
  const { db, logged } = await emptyDatabase();
  await migrateWithDrizzle(db, { migrationsFolder: folderOf([FIRST, logging("own", 30)]) });
  const withOtherLineEnding = { ...FIRST, sql: `${FIRST.sql}\r\n` };
  const released = [withOtherLineEnding, logging("released", 20)];
  await migrate(db, folderOf(released, [logging("own", 30, "first")]));
  expect(await logged()).toEqual(["own", "released"]);
});

test("a new database gets a shop's migrations on either side of a rename, whatever their dates", async () => {
  const { db, logged } = await emptyDatabase();
  const rename = { tag: "rename", when: 20, sql: "alter table log rename old_name to new_name" };
  const own = [
    { tag: "a", when: 30, after: "first", sql: "insert into log (old_name) values ('before')" },
    { tag: "b", when: 5, after: "rename", sql: "insert into log (new_name) values ('after')" },
  ];
  await migrate(db, folderOf([FIRST, rename], own));
  expect(await logged()).toEqual(["before", "after"]);
});

test("a migration that fails is named, and undoes those before it", async () => {
  const { db, logged } = await emptyDatabase();
  await migrate(db, folderOf([FIRST]));
  const broken = { tag: "broken", when: 30, after: "released", sql: "select from nowhere" };
  const folder = folderOf([FIRST, logging("released", 20)], [broken]);
  await expect(migrate(db, folder)).rejects.toThrow(
    /^Migration broken failed.*"nowhere" does not exist/,
  );
  expect(await logged()).toEqual([]);
});

test("a shop's migration with no place in the order is refused, not skipped", async () => {
  const { db } = await emptyDatabase();
  const folder = folderOf([FIRST], [logging("own", 20, "unknown")]);
  await expect(migrate(db, folder)).rejects.toThrow('"after" of own');
});

test("a forgotten migration is explained under `next dev`, and otherwise only in the log", async () => {
  const backend = await startBackend();
  onTestFinished(backend.close);
  const terminal = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => {
    terminal.mockRestore();
    vi.unstubAllEnvs();
  });
  await backend.sql`alter table products drop column description`;
  await backend.sql`drop table users cascade`;
  const signIn = {
    method: "POST",
    headers: { "content-type": "application/json", origin: backend.url },
    body: JSON.stringify({ email: "a@example.com", password: "a long enough password" }),
  };
  const calls = [["trpc/catalog.list"], ["v1/products"], ["auth/sign-in/email", signIn]];
  const answers = () =>
    Promise.all(
      calls.map(([path, init]) =>
        fetch(`${backend.url}/api/${path}`, init).then((it) => it.text()),
      ),
    );
  const advice = (what) =>
    expect.stringMatching(
      `${what}.* does not exist. Run .npm run db:generate., then .npm run migrate`,
    );

  expect((await answers()).join()).not.toMatch(/migrat|exist/);
  expect(backend.logs()).toEqual(advice("description"));
  expect(terminal).not.toHaveBeenCalled();

  vi.stubEnv("NODE_ENV", "development");
  expect(await answers()).toEqual(["description", "description", "users"].map(advice));
  expect(terminal).toHaveBeenCalledWith(advice("description"));
});
