import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { JournalEntry } from "../db/migrate";
import { mergeJson } from "./merge-json.js";

// Runs `drizzle-kit generate`. A shop's migrations get a folder that no release writes to.

const RELEASED = "drizzle";
const OWN = "drizzle/shop";
/** drizzle-kit compares the schema with the snapshot whose name sorts last. */
const MERGED_SNAPSHOT = `${OWN}/meta/merged.json`;

interface Snapshot {
  id: string;
  tables: Record<string, object>;
  /** What this snapshot's migration renamed, as `"public"."old"`: `"public"."new"`. */
  _meta: { tables: Record<string, string> };
}

const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));
const journalOf = (folder: string) => `${folder}/meta/_journal.json`;
const entriesOf = (folder: string): JournalEntry[] =>
  existsSync(journalOf(folder)) ? readJson(journalOf(folder)).entries : [];
const snapshotOf = (folder: string, tag: string): Snapshot =>
  readJson(`${folder}/meta/${tag.split("_")[0]}_snapshot.json`);

function writeOwnJournal(entries: JournalEntry[]): void {
  const journal = { ...readJson(journalOf(RELEASED)), entries };
  writeFileSync(journalOf(OWN), JSON.stringify(journal, null, 2));
}

function runDrizzleKit(out: string): void {
  const options = ["--dialect=postgresql", "--casing=snake_case", "--schema=server/*/schema.ts"];
  const args = ["generate", ...options, `--out=${out}`, ...process.argv.slice(2)];
  const { status, error } = spawnSync("drizzle-kit", args, { stdio: "inherit" });
  if (error) console.error(`Cannot run drizzle-kit (${error.message}). Run \`npm install\`.`);
  process.exitCode = status ?? 1;
}

/** The tables after both sets of migrations: the shop's last snapshot, and what was released since. */
function mergeSnapshots(released: string[], { tag, after = "" }: JournalEntry): Snapshot {
  if (!released.includes(after)) throw new Error(`"after" of ${tag} in ${OWN} names no migration`);
  let merged = snapshotOf(OWN, tag);
  const { id } = merged;
  let base = snapshotOf(RELEASED, after);
  for (const later of released.slice(released.indexOf(after) + 1)) {
    const next = snapshotOf(RELEASED, later);
    merged = mergeJson(withRenames(base, next), withRenames(merged, next), next);
    base = next;
  }
  return { ...merged, id };
}

/** A column that the shop added to a table stays with it when a release renames the table. */
function withRenames(snapshot: Snapshot, { _meta }: Snapshot): Snapshot {
  const renames = Object.entries(_meta.tables).map((names) =>
    names.map((name) => name.replaceAll('"', "")),
  );
  const newNames = Object.fromEntries(renames);
  const tables = Object.entries(snapshot.tables).map(([name, it]) => [newNames[name] ?? name, it]);
  return { ...snapshot, tables: Object.fromEntries(tables) };
}

function generateForShop(): void {
  const released = entriesOf(RELEASED).map(({ tag }) => tag);
  const after = released.at(-1) ?? "";
  const own = entriesOf(OWN);
  const lastOwn = own.at(-1);
  const snapshot = lastOwn ? mergeSnapshots(released, lastOwn) : snapshotOf(RELEASED, after);

  // Ctrl-C at one of drizzle-kit's questions ends only that, so the clean-up below still runs.
  process.on("SIGINT", () => {});
  mkdirSync(`${OWN}/meta`, { recursive: true });
  if (!lastOwn) writeOwnJournal([]);
  // drizzle-kit refuses two snapshots with one parent.
  writeFileSync(MERGED_SNAPSHOT, JSON.stringify({ ...snapshot, prevId: randomUUID() }));
  runDrizzleKit(OWN);
  rmSync(MERGED_SNAPSHOT);

  const generated = entriesOf(OWN)[own.length];
  if (generated) {
    writeOwnJournal([...own, { ...generated, after }]);
    console.log("Read it, then apply it with `npm run migrate`, or restart the server.");
  } else if (!lastOwn) {
    rmSync(`${OWN}/meta`, { recursive: true });
  }
}

// Only PayOnce's own repository has the scaffolder.
if (existsSync("create/create-shop.js") && !existsSync(OWN)) runDrizzleKit(RELEASED);
else generateForShop();
