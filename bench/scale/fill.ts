import { readFile } from "node:fs/promises";
import { hashPassword } from "better-auth/crypto";
import postgres from "postgres";
import { password } from "@/e2e/support/accounts";
import { migrateUpTo, SCHEMA_OF_0_3_0 } from "@/e2e/support/old-schema";
import { foldTotals } from "@/server/books/movements";
import { loadDemoCatalog } from "@/server/catalog/demo/seed";
import { connect } from "@/server/db/client";
import { migrate } from "@/server/db/migrate";
import { timed } from "../measure";

/** The account that has the most orders. */
export const REGULAR = "regular@example.com";

const CONNECTIONS = 2;

const script = (name: string) => readFile(new URL(name, import.meta.url), "utf8");

/**
 * Replaces a shop's database with a past of so many orders. That is written as version 0.3.0 kept
 * it, and then migrated, so the migrations derive the rest. Resolves to the time that they took.
 */
export async function fill(databaseUrl: string, orders: number): Promise<number> {
  const { db, close } = connect(databaseUrl, { poolSize: 1 });
  const sql = postgres(databaseUrl, {
    max: CONNECTIONS,
    onnotice: () => {},
    connection: {
      "past.orders": orders,
      "past.password_hash": await hashPassword(password),
      work_mem: "256MB",
      maintenance_work_mem: "256MB",
      jit: "off",
    },
  });
  try {
    await sql.unsafe("drop schema public, drizzle cascade; create schema public");
    await migrateUpTo(databaseUrl, SCHEMA_OF_0_3_0);
    // Today's loader reads the whole row of settings.
    await sql`alter table shop_settings add column payment_methods json`;
    await loadDemoCatalog(db);
    await sql`alter table shop_settings drop column payment_methods`;
    await sql.unsafe(await script("plan.sql"));
    const inserts = (await script("rows.sql")).split(/;\n/).filter((it) => it.trim());
    await withoutIndexes(sql, () => runAll(sql, inserts));
    // In a real shop these are folded every minute, and the migration replaces them.
    await sql`delete from daily_totals where currency is not null`;
    await tidy(sql);

    const { ms } = await timed(() => migrate(db));
    await foldTotals(db);
    // Nor would a real shop's table ever have had room for a row for each order.
    await sql`vacuum full daily_totals`;
    await tidy(sql);
    return ms;
  } finally {
    await Promise.all([sql.end(), close()]);
  }
}

/** What autovacuum and the checkpointer would have done long ago in a shop of this age. */
async function tidy(sql: postgres.Sql): Promise<void> {
  const tables = await sql`select relid::regclass::text as name from pg_stat_user_tables`;
  await runAll(
    sql,
    tables.map(({ name }) => `vacuum analyze ${name}`),
  );
  await sql`checkpoint`;
}

/** Building an index afterwards is far quicker. Every constraint is checked as it comes back. */
async function withoutIndexes(sql: postgres.Sql, load: () => Promise<void>): Promise<void> {
  const parts = await sql<{ isForeign: boolean; remove: string; restore: string }[]>`
    select contype = 'f' as "isForeign",
      format('alter table %s drop constraint %I', conrelid::regclass, conname) as remove,
      format('alter table %s add constraint %I %s', conrelid::regclass, conname,
        pg_get_constraintdef(oid)) as restore
    from pg_constraint where connamespace = 'public'::regnamespace and contype in ('f', 'p', 'u')
    union all
    select false, format('drop index %I', indexname), indexdef from pg_indexes
    where schemaname = 'public' and indexname not in (select conname from pg_constraint)
    order by 1 desc`;
  for (const { remove } of parts) await sql.unsafe(remove);
  await load();
  await runAll(
    sql,
    parts.filter((it) => !it.isForeign).map((it) => it.restore),
  );
  for (const { restore } of parts.filter((it) => it.isForeign)) await sql.unsafe(restore);
}

async function runAll(sql: postgres.Sql, statements: string[]): Promise<void> {
  const queue = statements.values();
  await Promise.all(
    Array.from({ length: CONNECTIONS }, async () => {
      for (const statement of queue) await sql.unsafe(statement);
    }),
  );
}
