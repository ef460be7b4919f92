import { bigint, date, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { MovementKind } from "@/lib/books";
import { instant } from "../db/schema";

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

/**
 * Each word of an order's recipient, and each pair of those words, written by a trigger. A search
 * reads a term's newest orders and stops. A full-text index would give it all of them to sort.
 */
export const recipientTerms = pgTable(
  "recipient_terms",
  { term: text().notNull(), createdAt: instant().notNull(), orderId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.term, table.createdAt, table.orderId] })],
);
