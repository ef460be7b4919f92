import { sql } from "drizzle-orm";
import { check, index, integer, pgTable, primaryKey, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { customerId } from "../auth/schema";
import { productId } from "../catalog/schema";
import { createdAt, instant } from "../db/schema";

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
    index("carts_by_customer").on(table.customerId),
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
