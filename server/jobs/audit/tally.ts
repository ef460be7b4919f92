import { and, between, count, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Database } from "../../db/client";

const PREFIX_LENGTH = 4;

/**
 * Finds the rows that a pass over Stripe did not meet, in constant memory. It counts the ones it
 * met by the first digits of their random ids, and only a group that comes up short is searched.
 */
export function createTally(db: Database, id: PgColumn, isExpected: SQL | undefined) {
  const met = new Uint32Array(16 ** PREFIX_LENGTH);
  const groupOf = (uuid: string) => Number.parseInt(uuid.slice(0, PREFIX_LENGTH), 16);

  return {
    add(uuid: string): void {
      const group = groupOf(uuid);
      met[group] = (met[group] ?? 0) + 1;
    },

    /** For each short group, the condition that selects its rows. */
    async shortGroups(): Promise<(SQL | undefined)[]> {
      const groups = await db
        .select({ prefix: sql<string>`left(${id}::text, ${PREFIX_LENGTH})`, size: count() })
        .from(id.table)
        .where(isExpected)
        .groupBy(sql`1`);
      return groups
        .filter(({ prefix, size }) => size !== met[groupOf(prefix)])
        .map(({ prefix }) =>
          and(isExpected, between(id, prefix.padEnd(32, "0"), prefix.padEnd(32, "f"))),
        );
    },
  };
}
