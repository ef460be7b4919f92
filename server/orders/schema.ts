import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  index,
  integer,
  json,
  type PgColumn,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import type { Address } from "@/lib/address";
import type { Units } from "@/lib/units";
import { customerId } from "../auth/schema";
import { createdAt, instant, money } from "../db/schema";

const units = () => integer().notNull().default(0);
/** In one form for the index and the query, so that PostgreSQL matches them. */
export const awaitsShipping = (order: Record<"status" | "unitsToShip" | "chargedBack", PgColumn>) =>
  sql`${order.status} = 'paid' and ${order.unitsToShip} > 0 and ${order.chargedBack} = 0`;

export const orders = pgTable(
  "orders",
  {
    id: uuid().primaryKey(),
    customerId: customerId(),
    status: text({ enum: ["pending", "paid", "canceled"] })
      .notNull()
      .default("pending"),
    kind: text({ enum: ["purchase", "top_up"] }).notNull(),
    email: text().notNull(),
    /** Opens the order without a session, from the link in its mail. */
    accessToken: uuid().notNull().defaultRandom(),
    requiresShipping: boolean().notNull(),
    /** What its lines still owe, kept here for the index of orders to ship. */
    unitsToShip: units(),
    /** Any other canceled order is a payment that failed. */
    isCanceledByShop: boolean().notNull().default(false),
    address: json().$type<Address>(),
    /** How its mail shows amounts. */
    locale: text().notNull(),
    subtotal: money(),
    discount: money().default(0),
    discountCode: text(),
    shipping: money().default(0),
    shippingName: text(),
    tax: money().default(0),
    isTaxIncluded: boolean().notNull().default(false),
    total: money(),
    /** This and the next are sums of its movements. */
    refunded: money().default(0),
    chargedBack: money().default(0),
    currency: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [
    index("orders_by_customer").on(table.customerId, table.createdAt, table.id),
    index("orders_by_age").on(table.createdAt, table.id),
    index("orders_by_email").on(table.email.op("text_pattern_ops"), table.createdAt, table.id),
    index("orders_to_ship").on(table.createdAt, table.id).where(awaitsShipping(table)),
  ],
);

export type Order = typeof orders.$inferSelect;

/** What a line has if it was sold without a cart, by `sellItem`. */
export interface SoldItem {
  stock: number | null;
  /** The path of the page that sold it. */
  page: string;
  details?: Record<string, string>;
}

/** Names and prices as they were when the order was placed. */
export const orderLines = pgTable(
  "order_lines",
  {
    orderId: uuid()
      .notNull()
      .references(() => orders.id),
    position: integer().notNull(),
    /** A product's id, or the shop's own for an item. */
    productId: text().notNull(),
    item: json().$type<SoldItem>(),
    name: text().notNull(),
    unitPrice: money(),
    quantity: integer().notNull(),
    /** Its shares of the order's discount and tax, and what was paid for it with them. */
    discount: money(),
    tax: money(),
    total: money(),
    /** False if the product was unlimited then, and so has nothing to get back. */
    tookStock: boolean().notNull(),
    /** Units that refunds have put back on sale. */
    restocked: units(),
    requiresShipping: boolean().notNull(),
    /** Units that will never be delivered. The rest are owed until they are shipped. */
    calledOff: units(),
    shipped: units(),
    /** Those of the shipped units that were refunded. */
    returned: units(),
  },
  (table) => [
    primaryKey({ columns: [table.orderId, table.position] }),
    index("order_lines_holding_stock").on(table.productId).where(sql`${table.tookStock}`),
    index("order_lines_of_items").on(table.productId).where(sql`${table.item} is not null`),
    check(
      "order_lines_units",
      sql`${table.calledOff} between 0 and ${table.quantity} - ${table.shipped} and ${table.returned} between 0 and ${table.shipped}`,
    ),
  ],
);

export type OrderLine = typeof orderLines.$inferSelect;

export const orderId = () =>
  uuid()
    .notNull()
    .references(() => orders.id);

export const parcels = pgTable(
  "parcels",
  {
    id: uuid().primaryKey(),
    orderId: orderId(),
    lines: json().$type<Units[]>().notNull(),
    carrier: text(),
    trackingUrl: text(),
    createdAt: createdAt(),
    /** It was marked by mistake. The row stays, so that a late resend cannot ship it again. */
    undoneAt: instant(),
  },
  (table) => [index("parcels_by_order").on(table.orderId)],
);

export type Parcel = typeof parcels.$inferSelect;

/**
 * Each word of an order's recipient, and each pair of those words, written by a trigger. A search
 * reads a term's newest orders and stops. A full-text index would give it all of them to sort.
 */
export const recipientIndex = pgTable(
  "recipient_terms",
  { term: text().notNull(), createdAt: instant().notNull(), orderId: uuid().notNull() },
  (table) => [primaryKey({ columns: [table.term, table.createdAt, table.orderId] })],
);
