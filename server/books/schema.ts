import { bigint, date, index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { MovementKind } from "@/lib/books";
import { createdAt, money } from "../db/schema";
import { orderId } from "../orders/schema";

/** The books: every movement of money, written in the commit that causes it. Append-only. */
export const movements = pgTable(
  "movements",
  {
    id: uuid().primaryKey().defaultRandom(),
    orderId: orderId(),
    kind: text().$type<MovementKind>().notNull(),
    /** The id of the payment, the refund or the dispute. */
    sourceId: text().notNull(),
    currency: text().notNull(),
    /** Into the shop's Stripe account, before fees. Negative when it leaves. */
    card: money(),
    /** Into the customer's wallet. Negative when it leaves. */
    credit: money(),
    createdAt: createdAt(),
  },
  (table) => [
    index("movements_by_age").on(table.createdAt, table.id),
    index("movements_by_order").on(table.orderId),
  ],
);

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
