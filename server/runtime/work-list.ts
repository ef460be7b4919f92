import { and, lte, type SQL, sql } from "drizzle-orm";
import { integer, type PgColumn, type PgTable } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { createdAt } from "../db/schema";
import { fromNow } from "../db/sql";

/** The columns that make a table its own job queue, so that no separate queue can disagree. */
export const checkSchedule = () => ({
  nextCheckAt: createdAt(),
  checks: integer().notNull().default(0),
});

type WorkList = PgTable & Record<"id" | "nextCheckAt" | "checks", PgColumn>;

/** An hour of checks. A row that is still open then is unlikely to change, and Stripe meters reads. */
const FREQUENT_CHECKS = 120;

/** Checks are 2, 4, 8, 16 and then 30 seconds apart, and later ten minutes. */
export function nextCheckTime({ checks }: WorkList): SQL<Date> {
  return sql`now() + interval '1 second' * case when ${checks} < ${FREQUENT_CHECKS}
    then least(2 ^ (${checks} + 1), 30) else 600 end`;
}

/**
 * Takes the longest-due rows, and commits their next check before any work is done on them. So a
 * row that always fails, or kills its worker, goes to the back like any other. `holdMs` is for work
 * that two must not do at once.
 */
export async function takeDueRows<Table extends WorkList>(
  db: Database,
  table: Table,
  isOpen: SQL | undefined,
  limit: number,
  holdMs?: number,
): Promise<Table["$inferSelect"][]> {
  const { id, nextCheckAt, checks } = table;
  const due = db
    .select({ id })
    .from(table as PgTable)
    .where(and(isOpen, lte(nextCheckAt, sql`now()`)))
    .orderBy(nextCheckAt)
    .limit(limit)
    .for("no key update", { skipLocked: true });
  return (
    db
      .update(table as PgTable)
      .set({
        nextCheckAt: holdMs ? fromNow(holdMs) : nextCheckTime(table),
        checks: sql`${checks} + 1`,
      })
      // As an array the subquery runs once. Rerun for each row, it could pass its limit.
      .where(sql`${id} = any(array${due})`)
      .returning()
  );
}
