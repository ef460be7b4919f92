import { sql } from "drizzle-orm";
import {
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
    email: text().notNull(),
    total: money(),
    refunded: money().default(0),
    currency: text().notNull(),
    createdAt: createdAt(),
  },
  (table) => [index("orders_by_customer").on(table.customerId, table.createdAt, table.id)],
);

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
  },
  (table) => [primaryKey({ columns: [table.orderId, table.position] })],
);
