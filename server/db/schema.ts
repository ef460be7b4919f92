import { bigint, timestamp } from "drizzle-orm/pg-core";

export const instant = () => timestamp({ withTimezone: true });
export const createdAt = () => instant().notNull().defaultNow();
/** An amount in Stripe's unit for the currency. */
export const money = () => bigint({ mode: "number" }).notNull();
