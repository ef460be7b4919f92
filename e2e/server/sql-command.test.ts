import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sendCommand } from "@/server/dev/command-socket";
import { openEmbeddedDatabase } from "@/server/dev/embedded-database";
import { createDatabase, hasPostgres } from "../support/database";
import { cleanEnvironment, projectRoot } from "../support/environment";
import { runProcess } from "../support/processes";

const folder = mkdtempSync(join(tmpdir(), "payonce-test-"));
const data = join(folder, ".data");
const send = (text) => sendCommand(data, { name: "sql", text });

function runCommand(name, args, settings = {}) {
  const [tsx, script] = ["node_modules/.bin/tsx", `server/cli/${name}.ts`];
  return runProcess(join(projectRoot, tsx), [join(projectRoot, script), ...args], {
    cwd: folder,
    env: cleanEnvironment(settings),
  });
}

// Opened as the dev server opens it.
let server;
beforeAll(async () => {
  server = await openEmbeddedDatabase(data);
  await server.pool`create table notes (id int primary key)`;
});
afterAll(async () => {
  await server?.close();
  rmSync(folder, { recursive: true });
});

test("each statement's result is printed as PostgreSQL writes it", async () => {
  const query = "select 9007199254740993 as n, null as n, date '2027-01-02' as day";
  expect((await send(`delete from notes; ${query}`)).output.split("\n")).toEqual([
    "DELETE 0",
    "",
    "n                | n    | day",
    "---------------- | ---- | ----------",
    "9007199254740993 | NULL | 2027-01-02",
    "(1 row)",
  ]);
});

test.each([
  [
    "insert into notes values (1);\nselect nme from notes",
    "exist\nselect nme from notes\n       ^",
  ],
  ["insert into notes values (1), (1)", "Key (id)=(1) already exists"],
  ["begin; insert into notes values (1)", "left open, and rolled back"],
  ["begin; insert into notes values (1); select 1 / 0", "division by zero"],
  ["copy notes from stdin", "COPY with STDIN or STDOUT is not supported"],
])("%j fails, changes nothing, and leaves the server working", async (text, problem) => {
  expect((await send(text)).problem).toContain(problem);
  expect(await server.pool`select * from notes`).toEqual([]);
});

test("a command's settings do not reach the server's queries", async () => {
  const readSettings = async () => [...(await server.pool`select name, setting from pg_settings`)];
  const before = await readSettings();
  const text = "set search_path = nowhere; set default_transaction_read_only = on";
  expect(await send(text)).toEqual({ output: "SET\n\nSET" });
  expect(await readSettings()).toEqual(before);
});

test("a command waits for the server's transaction, and is no part of it", async () => {
  let sent;
  await server.pool.begin(async (tx) => {
    await tx`insert into notes values (1)`;
    sent = send("select count(*) from notes");
    for (let turn = 0; turn < 20; turn++) await tx`select`;
    await tx`delete from notes`;
  });
  expect((await sent).output).toBe("count\n-----\n0\n(1 row)");
});

test("the socket is in a folder that only its user can open", () => {
  const socketPath = readFileSync(join(data, "commands.address"), "utf8");
  expect(statSync(socketPath).isSocket()).toBe(true);
  expect(statSync(dirname(socketPath)).mode & 0o777).toBe(0o700);
});

test("`migrate` and `sql` work while a server has the embedded database, and `sql` once it has stopped", async () => {
  expect(await runCommand("migrate", [])).toContain("The database is up to date.");
  const insert = "insert into notes select count(*) + 42 from products";
  expect(await runCommand("sql", [insert])).toContain("INSERT 1");
  await server.close();
  server = undefined;
  expect(await runCommand("sql", ["select id from notes"])).toContain("\n42\n(1 row)");
});

test.skipIf(!hasPostgres)("`sql` uses DATABASE_URL, and exits with 1 on bad SQL", async () => {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  const text = "select current_database()::int";
  await expect(runCommand("sql", [text], { DATABASE_URL: url })).rejects.toThrow(
    new RegExp(`exited with 1.*ERROR: invalid input .*${new URL(url).pathname.slice(1)}`, "s"),
  );
});
