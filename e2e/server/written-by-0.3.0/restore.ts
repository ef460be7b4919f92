import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { onTestFinished } from "vitest";
import { DAY_MS } from "@/server/books/period";
import { backendForTest } from "../../support/fixtures";
import { migrateUpTo, SCHEMA_OF_0_3_0 } from "../../support/old-schema";

const read = (name: string) => readFile(new URL(name, import.meta.url), "utf8");
const dayOf = (ms: number) => new Date(ms).toISOString().slice(0, 10);

/** The orders' ids by name, and some of the requests that made them, with 0.3.0's answers. */
export const requests = JSON.parse(await read("requests.json"));

// Everything happened on one day. It becomes two days ago, so that the fixture never grows old.
const writtenOn = dayOf(Date.parse(requests.writtenAt));
export const day = dayOf(Date.now() - 2 * DAY_MS);
const secondsLater = (Date.parse(day) - Date.parse(writtenOn)) / 1000;

/** Each table's rows, in an order that the foreign keys allow. */
export const tables = new Map<string, object[]>();
for (const line of (await read("rows.jsonl")).trim().split("\n")) {
  const [table, row] = JSON.parse(line.replaceAll(`"${writtenOn}T`, `"${day}T`));
  tables.set(table, [...(tables.get(table) ?? []), row]);
}

async function restore(databaseUrl: string): Promise<void> {
  await migrateUpTo(databaseUrl, SCHEMA_OF_0_3_0);
  const sql = postgres(databaseUrl, { max: 1 });
  try {
    for (const [table, rows] of tables) {
      await sql`insert into ${sql(table)} overriding system value
        select * from json_populate_recordset(null::${sql(table)}, ${JSON.stringify(rows)}::text::json)`;
    }
    await sql`select setval(pg_get_serial_sequence('wallet_entries', 'id'), max(id)) from wallet_entries`;
  } finally {
    await sql.end();
  }
}

/** Today's server, started on the database and the Stripe account that 0.3.0 left. */
export async function upgradedBackend(postgresUrl?: string) {
  const directory = await mkdtemp(join(tmpdir(), "payonce-upgrade-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  const stateFile = join(directory, "simulator.jsonl");
  const account = (await read("simulator.jsonl")).replace(
    /(?<="created":)\d+/g,
    (seconds) => `${Number(seconds) + secondsLater}`,
  );
  await writeFile(stateFile, account);
  return backendForTest({ postgresUrl, past: { restore, stateFile } });
}
