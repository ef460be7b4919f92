import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { SetupError } from "../runtime/settings";
import type { Database } from "./client";

/** `after` is on a shop's own migration: the tag of PayOnce's latest when it was generated. */
export type JournalEntry = { tag: string; after?: string };

function readFolder(migrationsFolder: string) {
  const journal = readFileSync(join(migrationsFolder, "meta/_journal.json"), "utf8");
  const entries: JournalEntry[] = JSON.parse(journal).entries;
  return readMigrationFiles({ migrationsFolder }).map((file, i) => ({ ...entries[i], ...file }));
}

/** Each of the shop's own comes where it was written, so it finds the tables as they were then. */
export function readMigrations(folder: string) {
  const released = readFolder(folder);
  const own = existsSync(join(folder, "shop/meta")) ? readFolder(join(folder, "shop")) : [];
  const lost = own.find(({ after }) => !released.some(({ tag }) => tag === after));
  if (lost) throw new SetupError(`"after" of ${lost.tag} in drizzle/shop names no migration`);
  return released.flatMap((it) => [it, ...own.filter(({ after }) => after === it.tag)]);
}

/**
 * Applies every migration that Drizzle's table does not list. Drizzle's own migrator takes no lock,
 * and skips any that is older than the last applied. Next traces the default path into a build.
 */
export async function migrate(db: Database, folder = join(process.cwd(), "drizzle")) {
  const migrations = readMigrations(folder);
  const table = sql`drizzle.__drizzle_migrations`;
  await db.transaction(async (tx) => {
    // Servers often start together, and another's migration is worth a long wait.
    await tx.execute(sql`set local lock_timeout = 0`);
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('payonce.migrate'))`);
    await tx.execute(sql`create schema if not exists drizzle`);
    await tx.execute(sql`create table if not exists ${table}
      (id serial primary key, hash text not null, created_at bigint)`);
    const applied = await tx.execute(sql`select created_at from ${table}`);
    for (const { tag, hash, folderMillis, sql: statements } of migrations) {
      // By timestamp, since the hash changes with a file's line endings.
      if (applied.some((row) => Number(row.created_at) === folderMillis)) continue;
      try {
        for (const statement of statements) await tx.execute(sql.raw(statement));
      } catch (error) {
        const { cause = error } = error as Error;
        throw new SetupError(`Migration ${tag} failed, so none was applied. ${cause}`);
      }
      await tx.execute(sql`insert into ${table} values (default, ${hash}, ${folderMillis})`);
    }
  });
}
