import { z } from "zod";
import { paymentAnswerSchema } from "../payments/payments";
import { refundAnswerSchema } from "../payments/refunds/refunds";
import { orders, walletEntries } from "../shop/schema";

// What the storefront's procedures answer. A field that is not named here never leaves the server.
// The OpenAPI document is made from these, and an `id` names a schema in it.

const text = z.string();
const money = z.int().meta({ id: "Money", description: "In Stripe's unit for the currency." });
const instant = text.meta({ format: "date-time" });

export const accountOutput = z
  .object({ email: text, isStaff: z.boolean() })
  .meta({ id: "Account" })
  .nullable();

export const shopOutput = z
  .object({
    name: text,
    currency: text,
    pricesIncludeTax: z.boolean(),
    termsUrl: text.nullable(),
    refundPolicyUrl: text.nullable(),
    contactUrl: text.nullable(),
    version: z.int(),
    locale: text,
  })
  .meta({ id: "Shop" });

export const countriesOutput = z.array(
  z.object({ code: text, name: text, isShippedTo: z.boolean() }).meta({ id: "Country" }),
);

const stock = z.int().nullable().describe("Null is unlimited.");

const product = z
  .object({
    id: text,
    name: text,
    description: text,
    price: money,
    currency: text,
    stock,
    requiresShipping: z.boolean(),
    pictureUrl: text,
  })
  .meta({ id: "Product" });

export const catalogOutput = z.object({ products: z.array(product), nextPage: z.int().nullable() });

const line = { productId: text, name: text, unitPrice: money, quantity: z.int() };

const cartLine = z
  .object({
    ...line,
    stock,
    requiresShipping: z.boolean(),
    isArchived: z.boolean(),
    pictureUrl: text,
    discount: money,
    tax: money,
    total: money,
  })
  .meta({ id: "CartLine" });

export const cartOutput = z
  .object({
    id: text.nullable(),
    lines: z.array(cartLine),
    total: money,
    currency: text,
    payment: z
      .object({ idempotencyKey: text, orderId: text, status: z.enum(["pending", "succeeded"]) })
      .nullable()
      .describe("The payment that has frozen the cart, or has paid for the last one."),
  })
  .meta({ id: "Cart" });

export const editedCartOutput = cartOutput.extend({ id: text }).meta({ id: "EditedCart" });

export const quoteOutput = z
  .object({
    lines: z.array(cartLine),
    subtotal: money,
    discount: money,
    shipping: money,
    tax: money,
    isTaxIncluded: z.boolean(),
    total: money,
    currency: text,
    needs: z.enum(["address", "country", "nothing"]),
    needsRegion: z.boolean(),
    needsPostalCode: z.boolean(),
    regions: z.array(z.object({ name: text, code: text })),
    shippingOptions: z.array(
      z.object({ id: text, name: text, cost: money, freeFrom: money.nullable() }),
    ),
    shippingRate: z.object({ id: text, name: text }).nullable(),
    discountCode: text.nullable(),
    problems: z.record(text, text).describe("By field. Any of them stops a payment."),
  })
  .meta({ id: "Quote" });

const orderSummary = z
  .object({
    id: text,
    kind: z.enum(orders.kind.enumValues),
    status: z.enum(orders.status.enumValues),
    total: money,
    refunded: money,
    currency: text,
    createdAt: instant,
    lines: z.array(z.object({ ...line, pictureUrl: text }).meta({ id: "OrderLine" })),
  })
  .meta({ id: "OrderSummary" });

export const ordersOutput = z.object({
  orders: z.array(orderSummary),
  nextCursor: text.nullable(),
});

const part = text.optional();

export const orderOutput = orderSummary
  .extend({
    subtotal: money,
    discount: money,
    discountCode: text.nullable(),
    shipping: money,
    shippingName: text.nullable(),
    tax: money,
    isTaxIncluded: z.boolean(),
    email: text,
    address: z
      .object({
        country: text,
        region: part,
        name: part,
        line1: part,
        line2: part,
        city: part,
        postalCode: part,
      })
      .nullable(),
    requiresShipping: z.boolean(),
    downloads: z.array(z.object({ productId: text, name: text, url: text })),
    cardAmount: money,
    creditAmount: money,
    shippedAt: instant.nullable(),
    refunds: z.array(
      z.object({
        id: text,
        status: z.enum(["pending", "succeeded", "failed"]),
        cardAmount: money,
        creditAmount: money,
        createdAt: instant,
      }),
    ),
    failureMessage: text.nullable(),
  })
  .meta({ id: "Order" });

export const walletOutput = z
  .object({
    balance: money,
    currency: text,
    otherBalances: z.array(z.object({ currency: text, balance: money })),
    entries: z.array(
      z.object({
        id: z.int(),
        kind: z.enum(walletEntries.kind.enumValues),
        amount: money,
        currency: text,
        orderId: text,
        createdAt: instant,
      }),
    ),
    topUp: z
      .object({
        idempotencyKey: text,
        orderId: text,
        status: z.enum(["pending", "succeeded", "failed"]),
        amount: money,
      })
      .nullable()
      .describe("One that is live, or has just been paid."),
  })
  .meta({ id: "Wallet" });

const failure = { status: z.literal("failed"), reason: text, message: text };

export const paymentOutput = paymentAnswerSchema.meta({ id: "Payment" });

export const paymentOutcomeOutput = z.union([
  paymentOutput,
  z
    .object({ orderId: text.nullable(), paymentId: text.nullable(), ...failure })
    .meta({ id: "FailedPayment" }),
]);

export const refundOutput = refundAnswerSchema.meta({ id: "Refund" });

export const refundOutcomeOutput = z.union([
  refundOutput,
  z.object({ refundId: text.nullable(), ...failure }).meta({ id: "FailedRefund" }),
]);
