import { bigint, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../db/schema";

/** When each recurring job may next run, on whichever instance asks first. */
export const jobs = pgTable("jobs", {
  name: text().primaryKey(),
  nextRunAt: instant().notNull(),
  /** How far the job has got, if it keeps a place. */
  cursor: bigint({ mode: "number" }),
});
