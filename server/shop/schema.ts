import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { customers } from "../auth/schema";
import { createdAt, instant, money } from "../db/schema";

const customerId = () =>
  uuid()
    .notNull()
    .references(() => customers.id);

const productId = () =>
  text()
    .notNull()
    .references(() => products.id);

export const products = pgTable(
  "products",
  {
    id: text().primaryKey(),
    name: text().notNull(),
    description: text().notNull().default(""),
    price: money(),
    /** Units left to sell. Null means unlimited. */
    stock: integer(),
    /** Units ever put on sale. Add to both when stock arrives: the audit checks one by the other. */
    unitsStocked: integer().notNull().default(0),
    requiresShipping: boolean().notNull().default(false),
    position: integer().notNull().default(0),
  },
  (table) => [
    check("products_price", sql`${table.price} >= 0`),
    check("products_stock", sql`${table.stock} >= 0`),
  ],
);

export const productPictures = pgTable("product_pictures", {
  productId: productId().primaryKey(),
  contentType: text().notNull(),
  base64: text().notNull(),
});

export const carts = pgTable(
  "carts",
  {
    id: uuid().primaryKey().defaultRandom(),
    customerId: customerId(),
    createdAt: createdAt(),
    editedAt: createdAt(),
    /** When the customer started their next cart, having paid for this one. */
    replacedAt: instant(),
  },
  (table) => [
    uniqueIndex("carts_one_current_per_customer")
      .on(table.customerId)
      .where(sql`${table.replacedAt} is null`),
  ],
);

export const cartItems = pgTable(
  "cart_items",
  {
    cartId: uuid()
      .notNull()
      .references(() => carts.id),
    productId: productId(),
    quantity: integer().notNull(),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.cartId, table.productId] }),
    check("cart_items_quantity", sql`${table.quantity} > 0`),
  ],
);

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
    shippedAt: instant(),
    total: money(),
    refunded: money().default(0),
    currency: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [
    index("orders_by_customer").on(table.customerId, table.createdAt, table.id),
    index("orders_by_age").on(table.createdAt, table.id),
    index("orders_by_email").on(table.email.op("text_pattern_ops")),
    index("orders_to_ship")
      .on(table.createdAt)
      .where(
        sql`${table.status} = 'paid' and ${table.requiresShipping} and ${table.shippedAt} is null`,
      ),
  ],
);

export type Order = typeof orders.$inferSelect;

/** Names and prices as they were when the order was placed. */
export const orderLines = pgTable(
  "order_lines",
  {
    orderId: uuid()
      .notNull()
      .references(() => orders.id),
    position: integer().notNull(),
    productId: productId(),
    name: text().notNull(),
    unitPrice: money(),
    quantity: integer().notNull(),
    /** False if the product was unlimited then, and so has nothing to get back. */
    tookStock: boolean().notNull(),
    /** Units that refunds have put back on sale. */
    restocked: integer().notNull().default(0),
    requiresShipping: boolean().notNull(),
  },
  (table) => [primaryKey({ columns: [table.orderId, table.position] })],
);

export type OrderLine = typeof orderLines.$inferSelect;

/** A wallet's balance is the sum of its entries. A trigger refuses updates and deletes. */
export const walletEntries = pgTable(
  "wallet_entries",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    customerId: customerId(),
    kind: text({
      enum: [
        "top_up",
        "spend",
        "spend_returned",
        "refund",
        "top_up_refund",
        "top_up_refund_failed",
        "chargeback",
        "chargeback_won",
      ],
    }).notNull(),
    /** The payment or refund, and through it the key, that caused the entry. */
    sourceId: uuid().notNull(),
    orderId: uuid().notNull(),
    amount: money(),
    /** Kept so that the database itself can refuse an overdraft. */
    balanceAfter: money(),
    createdAt: createdAt(),
  },
  (table) => [
    index("wallet_entries_by_customer").on(table.customerId, table.id),
    uniqueIndex("wallet_entries_once_per_source").on(table.sourceId, table.kind),
    check("wallet_entries_no_overdraft", sql`${table.balanceAfter} >= 0`),
  ],
);
