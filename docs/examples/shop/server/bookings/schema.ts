import { pgTable, text } from "drizzle-orm/pg-core";
import { money } from "@/server/db/schema";

export const slots = pgTable("slots", {
  id: text().primaryKey(),
  name: text().notNull(),
  price: money(),
});
