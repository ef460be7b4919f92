import { index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { customerId } from "@/server/auth/schema";

export const waitlistEntries = pgTable(
  "waitlist_entries",
  {
    id: uuid().primaryKey().defaultRandom(),
    customerId: customerId(),
    topic: text().notNull(),
  },
  (table) => [index("waitlist_entries_by_customer").on(table.customerId)],
);
