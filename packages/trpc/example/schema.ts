import { pgTable, serial, text, timestamp } from "drizzle-orm/pg-core";

export { idempotencyKeys } from "@payonce/trpc";

export const bookings = pgTable("bookings", {
  id: serial("id").primaryKey(),
  room: text("room").notNull(),
  startsAt: timestamp("starts_at", { withTimezone: true }).notNull(),
});
