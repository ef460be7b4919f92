import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import type { Method } from "@/lib/payment-methods";
import { createdAt, instant, money } from "../db/schema";

export const productId = () =>
  text()
    .notNull()
    .references(() => products.id);

/** Goes up with each edit by staff. */
const version = () => integer().notNull().default(1);
const optionalMoney = () => bigint({ mode: "number" });

/** One row, which a migration makes. */
export const shopSettings = pgTable(
  "shop_settings",
  {
    singleton: boolean().primaryKey().default(true),
    name: text().notNull().default("PayOnce"),
    currency: text().notNull().default("usd"),
    pricesIncludeTax: boolean().notNull().default(false),
    /** By Stripe's type names. Each is offered only where it suits the currency and the amount. */
    paymentMethods: json().$type<Method[]>().notNull().default(["card"]),
    termsUrl: text(),
    refundPolicyUrl: text(),
    contactUrl: text(),
    version: version(),
  },
  (table) => [check("shop_settings_is_one_row", sql`${table.singleton}`)],
);

export const shippingRates = pgTable("shipping_rates", {
  id: uuid().primaryKey(),
  /** Null means every country that has no rate of its own. */
  country: text(),
  name: text().notNull(),
  price: money(),
  freeFrom: optionalMoney(),
  version: version(),
});

export const taxRates = pgTable(
  "tax_rates",
  {
    country: text().notNull(),
    /** Empty for the whole country. A region's rate replaces the country's. */
    region: text().notNull(),
    /** In thousandths of a percent. */
    rate: integer().notNull(),
    appliesToDownloads: boolean().notNull(),
    version: version(),
  },
  (table) => [primaryKey({ columns: [table.country, table.region] })],
);

export const discountCodes = pgTable(
  "discount_codes",
  {
    code: text().primaryKey(),
    /** In thousandths of a percent. A code has either this or `amount`. */
    rate: integer(),
    amount: optionalMoney(),
    expiresAt: instant(),
    useLimit: integer(),
    /** By orders that are paid or being paid. */
    uses: integer().notNull().default(0),
    isArchived: boolean().notNull().default(false),
    createdAt: createdAt(),
    version: version(),
  },
  (table) => [
    check("discount_codes_one_kind", sql`(${table.rate} is null) <> (${table.amount} is null)`),
  ],
);

export const products = pgTable(
  "products",
  {
    id: text().primaryKey(),
    name: text().notNull(),
    description: text().notNull().default(""),
    price: money(),
    /** Units left to sell. Null means unlimited. */
    stock: integer(),
    /** Units ever put on sale. The audit checks `stock` by it. */
    unitsStocked: integer().notNull().default(0),
    requiresShipping: boolean().notNull().default(false),
    /** Shown only to who has paid. */
    downloadUrl: text(),
    isArchived: boolean().notNull().default(false),
    position: integer().notNull().default(0),
    version: version(),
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
