import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  json,
  type PgColumn,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Address } from "@/lib/address";
import type { MovementKind } from "@/lib/books";
import type { Units } from "@/lib/units";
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

/** Goes up with each edit by staff. */
const version = () => integer().notNull().default(1);
const units = () => integer().notNull().default(0);
const optionalMoney = () => bigint({ mode: "number" });

/** One row, which a migration makes. */
export const shopSettings = pgTable(
  "shop_settings",
  {
    singleton: boolean().primaryKey().default(true),
    name: text().notNull().default("PayOnce"),
    currency: text().notNull().default("usd"),
    pricesIncludeTax: boolean().notNull().default(false),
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
    check(
      "order_lines_units",
      sql`${table.calledOff} between 0 and ${table.quantity} - ${table.shipped} and ${table.returned} between 0 and ${table.shipped}`,
    ),
  ],
);

export type OrderLine = typeof orderLines.$inferSelect;

const orderId = () =>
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

/** The books: every movement of money, written in the commit that causes it. Append-only. */
export const movements = pgTable(
  "movements",
  {
    id: uuid().primaryKey().defaultRandom(),
    orderId: orderId(),
    kind: text().$type<MovementKind>().notNull(),
    /** The id of the payment, the refund or the dispute. */
    sourceId: text().notNull(),
    currency: text().notNull(),
    /** Into the shop's Stripe account, before fees. Negative when it leaves. */
    card: money(),
    /** Into the customer's wallet. Negative when it leaves. */
    credit: money(),
    createdAt: createdAt(),
  },
  (table) => [
    index("movements_by_age").on(table.createdAt, table.id),
    index("movements_by_order").on(table.orderId),
  ],
);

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
    /** The shop's currency can change, and credit is never converted. */
    currency: text().notNull(),
    /** Kept so that the database itself can refuse an overdraft. */
    balanceAfter: money(),
    createdAt: createdAt(),
  },
  (table) => [
    // With all that a balance needs, so that summing one reads no scattered rows.
    index("wallet_entries_by_customer").on(
      table.customerId,
      table.id,
      table.currency,
      table.amount,
    ),
    uniqueIndex("wallet_entries_once_per_source").on(table.sourceId, table.kind),
    check("wallet_entries_no_overdraft", sql`${table.balanceAfter} >= 0`),
  ],
);

/** Each wallet's latest `balanceAfter`, kept by a trigger, so that staff can list who holds credit. */
export const walletBalances = pgTable(
  "wallet_balances",
  { customerId: customerId(), currency: text().notNull(), balance: money() },
  (table) => [
    primaryKey({ columns: [table.customerId, table.currency] }),
    index("wallet_balances_held")
      .on(table.currency, table.balance, table.customerId)
      .where(sql`${table.balance} > 0`),
  ],
);
