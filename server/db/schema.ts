import { sql } from "drizzle-orm";
import { bigint, boolean, check, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { PaymentMode } from "../config";

export const instant = () => timestamp({ withTimezone: true });
export const createdAt = () => instant().notNull().defaultNow();
/** An amount in Stripe's unit for the currency. */
export const money = () => bigint({ mode: "number" }).notNull();

/** One row. Its id marks this database's objects at Stripe, where other apps may have theirs. */
export const installation = pgTable(
  "installation",
  {
    singleton: boolean().primaryKey().default(true),
    id: uuid().notNull().defaultRandom(),
    mode: text().$type<PaymentMode>().notNull(),
    createdAt: createdAt(),
    /** The database that was last compared with Stripe, and when. See server/payments/sweep.ts. */
    sweptDatabase: text(),
    sweptAt: instant(),
  },
  (table) => [check("installation_is_one_row", sql`${table.singleton}`)],
);
