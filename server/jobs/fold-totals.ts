import { sql } from "drizzle-orm";
import type { Database } from "../db/client";

/**
 * Replaces each day's rows with their sums, so that the dashboard has few to read. It is one
 * statement, so a reader sees either the rows or the sums, and a row added meanwhile is left alone.
 */
export async function foldTotals(db: Database): Promise<void> {
  await db.execute(sql`
    with folded as (
      delete from daily_totals
      where day = any(array(select day from daily_totals group by day, currency, kind having count(*) > 1))
      returning *
    )
    insert into daily_totals (day, currency, kind, movements, card, credit, duplicates)
    select day, currency, kind, sum(movements), sum(card), sum(credit), sum(duplicates)
    from folded group by day, currency, kind`);
}
