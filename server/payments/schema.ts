import { sql } from "drizzle-orm";
import {
  check,
  index,
  json,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { customers } from "../auth/schema";
import type { PaymentMode } from "../config";
import { checkSchedule } from "../db/due";
import { createdAt, instant, money } from "../db/schema";
import type { IntentParams } from "../stripe/intent";
import type { FailureReason } from "./failure";
import type { TimelineEvent } from "./timeline";

export const payments = pgTable(
  "payments",
  {
    /** Random, because it goes into keys that must be unique across a whole Stripe account. */
    id: uuid().primaryKey(),
    customerId: uuid()
      .notNull()
      .references(() => customers.id),
    // Opaque here: the shop gives these two their meaning.
    cartId: uuid().notNull(),
    orderId: uuid().notNull().unique("payments_by_order"),
    status: text({ enum: ["pending", "succeeded", "failed"] })
      .notNull()
      .default("pending"),
    amount: money(),
    currency: text().notNull(),
    mode: text().$type<PaymentMode>().notNull(),
    stripeParams: json().$type<IntentParams>().notNull(),
    /** The only intent that is ever confirmed for this payment. Set once. */
    intentId: text().unique("payments_by_intent"),
    /** Set when we decide to stop. The payment is pending until Stripe agrees, and may succeed. */
    cancelReason: text().$type<FailureReason>(),
    createdAt: createdAt(),
    settledAt: instant(),
    /** The network that the customer paid from, for the limit on failures. */
    clientHash: text().notNull(),
    ...checkSchedule(),
  },
  (table) => [
    uniqueIndex("payments_one_unfailed_per_cart")
      .on(table.cartId)
      .where(sql`${table.status} <> 'failed'`),
    index("payments_by_age").on(table.createdAt),
    index("payments_due").on(table.nextCheckAt).where(sql`${table.status} = 'pending'`),
    index("payments_failed_by_customer")
      .on(table.customerId, table.settledAt)
      .where(sql`${table.status} = 'failed'`),
    index("payments_failed_by_client")
      .on(table.clientHash, table.settledAt)
      .where(sql`${table.status} = 'failed'`),
    check("payments_status", sql`${table.status} in ('pending', 'succeeded', 'failed')`),
  ],
);

export type Payment = typeof payments.$inferSelect;

/**
 * Which payment each key started or joined. It is never pruned, so it holds when the middleware's
 * row has gone. A key that was abandoned before it had a payment has a row with none.
 */
export const paymentKeys = pgTable(
  "payment_keys",
  {
    customerId: uuid().notNull(),
    key: text().notNull(),
    fingerprint: text(),
    /** No foreign key: this row is written first, to decide whether there will be a payment. */
    paymentId: uuid(),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.customerId, table.key] }),
    index("payment_keys_by_payment").on(table.paymentId),
  ],
);

/** Append-only: a trigger refuses updates and deletes. Ids sort by time. */
export const timelineEntries = pgTable(
  "timeline_entries",
  {
    paymentId: uuid().notNull(),
    id: uuid().notNull(),
    at: instant().notNull(),
    event: jsonb().$type<TimelineEvent>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.paymentId, table.id] })],
);

/** Stripe's events whose consequences are committed. */
export const stripeEvents = pgTable(
  "stripe_events",
  { id: text().primaryKey(), createdAt: createdAt() },
  (table) => [index("stripe_events_by_age").on(table.createdAt)],
);

export const alarms = pgTable(
  "alarms",
  {
    kind: text().notNull(),
    subject: text().notNull(),
    paymentId: uuid(),
    message: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.subject] })],
);
