import { sql } from "drizzle-orm";
import {
  check,
  index,
  json,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { customers } from "../auth/schema";
import type { PaymentMode } from "../config";
import { createdAt, instant, money } from "../db/schema";
import type { IntentParams } from "../stripe/intent";
import type { FailureReason } from "./failure";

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
  },
  (table) => [
    uniqueIndex("payments_one_unfailed_per_cart")
      .on(table.cartId)
      .where(sql`${table.status} <> 'failed'`),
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
