import { json, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../db/schema";
import type { EventCursor } from "../payments/events";

/** When each recurring job may next run, on whichever instance asks first. */
export const jobs = pgTable("jobs", {
  name: text().primaryKey(),
  nextRunAt: instant().notNull(),
  /** How far the job has read Stripe's events. */
  cursor: json().$type<EventCursor>(),
  /** The last row that an unfinished pass has dealt with. */
  lastId: text(),
  /** When its last complete run began. The next one starts from there. */
  doneUntil: instant(),
});
