import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  json,
  jsonb,
  type PgColumn,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { RefundLine, Units } from "@/lib/units";
import { customerId } from "../auth/schema";
import { createdAt, instant, money } from "../db/schema";
import type { PaymentMode } from "../runtime/config";
import { checkSchedule } from "../runtime/work-list";
import type { Intent, IntentParams } from "../stripe/intent";
import type { FailureReason } from "./outcome";
import type { TimelineEvent } from "./timeline";

export const payments = pgTable(
  "payments",
  {
    /** Derived from the key, so that a retry sends Stripe the same key even if this row was lost. */
    id: uuid().primaryKey(),
    customerId: customerId(),
    // Opaque here: the shop gives these two their meaning.
    cartId: uuid(),
    orderId: uuid().notNull().unique("payments_by_order"),
    /** `processing` is a debit that the bank has accepted. Its customer has nothing more to do. */
    status: text({ enum: ["pending", "processing", "succeeded", "failed"] })
      .notNull()
      .default("pending"),
    /** What Stripe charges. With `creditAmount`, from the wallet, it makes the total. */
    amount: money(),
    creditAmount: money().default(0),
    currency: text().notNull(),
    mode: text().$type<PaymentMode>().notNull(),
    stripeParams: json().$type<IntentParams>().notNull(),
    /** Stripe's name for how it is paid. Null until that is known, and if Stripe charges nothing. */
    method: text(),
    /** The only intent that is ever confirmed for this payment. */
    intentId: text().unique("payments_by_intent"),
    chargeId: text().unique("payments_by_charge"),
    /** Set when we decide to stop. The payment is pending until Stripe agrees, and may succeed. */
    cancelReason: text().$type<FailureReason>(),
    /** Stripe's last word was that the bank is waiting for the customer, in 3-D Secure or a redirect. */
    isChallenged: boolean().notNull().default(false),
    /**
     * Why its charge does not simply make it succeed. A `forgotten` payment was rebuilt from Stripe
     * after a lost commit, and holds no stock, code or credit until it succeeds. A `mismatch` was
     * charged for something else than its order.
     */
    reviewReason: text({ enum: ["forgotten", "mismatch"] }),
    /** Opaque here: stands for all that the payment buys. Null if that was not recorded. */
    digest: text(),
    createdAt: createdAt(),
    /** When it became `processing`, if it ever did. */
    acceptedAt: instant(),
    settledAt: instant(),
    /** The network that the customer paid from, for the limit on failures. */
    clientHash: text().notNull(),
    ...checkSchedule(),
  },
  (table) => [
    uniqueIndex("payments_one_unfailed_per_cart")
      .on(table.cartId)
      .where(sql`${table.status} <> 'failed'`),
    index("payments_by_cart").on(table.cartId),
    index("payments_by_age").on(table.createdAt),
    index("payments_due").on(table.nextCheckAt).where(sql`${table.status} = 'pending'`),
    index("debits_due").on(table.nextCheckAt).where(sql`${table.status} = 'processing'`),
    index("payments_by_customer").on(table.customerId, table.settledAt),
    index("payments_failed_by_client")
      .on(table.clientHash, table.settledAt)
      .where(sql`${table.status} = 'failed'`),
    index("payments_pending_by_client")
      .on(table.clientHash)
      .where(sql`${table.status} = 'pending'`),
    check(
      "payments_status",
      sql`${table.status} in ('pending', 'processing', 'succeeded', 'failed')`,
    ),
  ],
);

export type Payment = typeof payments.$inferSelect;

/** Whether Stripe has yet to say how it ends. */
export const isUnsettled = ({ status }: Pick<Payment, "status">) =>
  status === "pending" || status === "processing";

/** The payment will not go on until the customer answers their bank. */
export const needsCustomer = sql<boolean>`(${payments.status} = 'pending' and ${payments.isChallenged} and ${payments.cancelReason} is null)`;

/** Staff have canceled a payment that is under review, so its charge is to be refunded in full. */
export const isBeingReturned = sql`(${payments.reviewReason} is not null and ${payments.cancelReason} is not distinct from 'canceled_by_shop')`;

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
    /** Set if the key refunded the payment instead of making it. */
    refundId: uuid(),
    createdAt: createdAt(),
  },
  (table) => [
    // The key comes first, so that staff can search by it alone.
    primaryKey({ columns: [table.key, table.customerId] }),
    index("payment_keys_by_payment").on(table.paymentId),
    index("payment_keys_abandoned").on(table.customerId).where(sql`${table.paymentId} is null`),
  ],
);

/** Unconfirmed intents that wait for their Pay. See server/payments/head-start.ts. */
export const headStarts = pgTable(
  "head_starts",
  {
    /** The id that its payment will have. */
    id: uuid().primaryKey(),
    params: json().$type<IntentParams["create"]>().notNull(),
    /** As Stripe created it, without its client secret. Null until Stripe has answered. */
    intent: json().$type<Intent>(),
    clientHash: text().notNull(),
    createdAt: createdAt(),
    ...checkSchedule(),
  },
  (table) => [
    index("head_starts_due").on(table.nextCheckAt),
    index("head_starts_by_client").on(table.clientHash),
  ],
);

/** The Stripe Customer that holds an account's saved methods. */
export const stripeCustomers = pgTable(
  "stripe_customers",
  {
    customerId: customerId(),
    /** The simulator's customers mean nothing to a test key. */
    mode: text().$type<PaymentMode>().notNull(),
    stripeId: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.customerId, table.mode] })],
);

export const refunds = pgTable(
  "refunds",
  {
    id: uuid().primaryKey(),
    paymentId: uuid()
      .notNull()
      .references(() => payments.id),
    status: text({ enum: ["pending", "succeeded", "failed"] })
      .notNull()
      .default("pending"),
    cardAmount: money(),
    /** Given to the wallet when the card part, if there is one, succeeds. */
    creditAmount: money().default(0),
    // Opaque here: the goods that it is for, and those of them that go back on sale.
    lines: json().$type<RefundLine[]>().notNull().default([]),
    restock: json().$type<Units[]>().notNull().default([]),
    /** Null for a refund that was made in Stripe's dashboard. */
    staffEmail: text(),
    /** How often it has been sent to Stripe, counted before each send. */
    sends: integer().notNull().default(0),
    stripeRefundId: text().unique("refunds_by_stripe_id"),
    failureReason: text(),
    createdAt: createdAt(),
    /** Kept if the refund fails afterwards. */
    succeededAt: instant(),
    ...checkSchedule(),
  },
  (table) => [
    index("refunds_by_payment").on(table.paymentId),
    index("refunds_by_age").on(table.createdAt),
    index("refunds_due").on(table.nextCheckAt).where(sql`${table.status} = 'pending'`),
    check("refunds_amounts", sql`${table.cardAmount} >= 0 and ${table.creditAmount} >= 0`),
  ],
);

export type Refund = typeof refunds.$inferSelect;

/** Any other status, including one that Stripe adds later, counts as open. */
export const isOpenDispute = (status: PgColumn) =>
  sql`${status} not in ('won', 'lost', 'warning_closed', 'prevented')`;

/** Stripe's disputes, under Stripe's ids and statuses. */
export const disputes = pgTable(
  "disputes",
  {
    id: text().primaryKey(),
    paymentId: uuid()
      .notNull()
      .references(() => payments.id),
    amount: money(),
    status: text().notNull(),
    reason: text().notNull(),
    /** By its balance transactions. Null while none is known, and then its status decides. */
    withdrawn: bigint({ mode: "number" }),
    createdAt: createdAt(),
    readAt: instant().notNull(),
  },
  (table) => [
    index("disputes_by_payment").on(table.paymentId),
    index("disputes_open").on(table.createdAt).where(isOpenDispute(table.status)),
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
    /** When staff marked it as dealt with. */
    resolvedAt: instant(),
  },
  (table) => [
    primaryKey({ columns: [table.kind, table.subject] }),
    index("alarms_by_payment").on(table.paymentId),
    index("alarms_open").on(table.createdAt).where(sql`${table.resolvedAt} is null`),
  ],
);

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
