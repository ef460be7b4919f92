import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import { connect } from "@/server/db/client";
import { projectRoot } from "./environment";

export const SCHEMA_OF_0_3_0 = "0003_daily-totals";

/** Gives an empty database the tables that it had when the migration with this tag was the last. */
export async function migrateUpTo(databaseUrl: string, tag: string): Promise<void> {
  const migrationsFolder = await mkdtemp(join(tmpdir(), "payonce-migrations-"));
  const { db, close } = connect(databaseUrl, { poolSize: 1 });
  try {
    await cp(join(projectRoot, "drizzle"), migrationsFolder, { recursive: true });
    const file = join(migrationsFolder, "meta/_journal.json");
    const journal: { entries: { tag: string }[] } = JSON.parse(await readFile(file, "utf8"));
    journal.entries = journal.entries.filter((entry) => entry.tag <= tag);
    await writeFile(file, JSON.stringify(journal));
    await migrate(db, { migrationsFolder });
  } finally {
    await Promise.all([close(), rm(migrationsFolder, { recursive: true })]);
  }
}
