import { bigint, date, index, pgTable, text } from "drizzle-orm/pg-core";
import type { MovementKind } from "@/lib/books";

const figure = () => bigint({ mode: "number" }).notNull().default(0);

/**
 * A day's figures are the sums of its rows. Triggers add a row in the transaction of each
 * movement, and of each replay on a timeline. They update none, so payments never queue on a total.
 */
export const dailyTotals = pgTable(
  "daily_totals",
  {
    /** In UTC. */
    day: date().notNull(),
    /** This and `kind` are null on a row of duplicates. */
    currency: text(),
    kind: text().$type<MovementKind>(),
    movements: figure(),
    card: figure(),
    credit: figure(),
    duplicates: figure(),
  },
  (table) => [index("daily_totals_by_day").on(table.day)],
);
