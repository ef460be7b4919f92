import { z } from "zod";
import { orders } from "../../orders/schema";
import { refundAnswer } from "../../payments/refunds/refunds";
import { failure, instant, line, method, money, needsCustomer, text } from "./fields";

const units = z.array(z.object({ productId: text, quantity: z.int() }).meta({ id: "Units" }));

const orderLine = z
  .object({
    ...line,
    pictureUrl: text,
    page: text
      .optional()
      .describe("For an item that was sold without a cart, the path that sold it."),
    calledOff: z.int().describe("Units that were refunded or canceled before they were shipped."),
    shipped: z.int(),
    returned: z.int().describe("Shipped units that were refunded."),
  })
  .meta({ id: "OrderLine" });

const parcel = z
  .object({
    id: text,
    lines: units,
    carrier: text.nullable(),
    trackingUrl: text.nullable(),
    shippedAt: instant,
  })
  .meta({ id: "Parcel" });

const orderSummary = z
  .object({
    id: text,
    kind: z.enum(orders.kind.enumValues),
    status: z.enum(orders.status.enumValues),
    total: money,
    needsCustomer,
    isProcessing: z.boolean().describe("It is accepted, and pending until its debit arrives."),
    method,
    isCanceledByShop: z.boolean(),
    refunded: money,
    refunding: money,
    chargedBack: money,
    currency: text,
    createdAt: instant,
    lines: z.array(orderLine),
    unitsToShip: z.int(),
    parcels: z.array(parcel),
  })
  .meta({ id: "OrderSummary" });

export const ordersOutput = z.object({
  orders: z.array(orderSummary),
  nextCursor: text.nullable(),
});

const part = text.optional();
const stripeAmount = money.describe("The part that goes through Stripe, by whichever `method`.");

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
    cardAmount: stripeAmount,
    creditAmount: money,
    shippedAt: instant.nullable(),
    refunds: z.array(
      z.object({
        id: text,
        status: z.enum(["pending", "succeeded", "failed"]),
        cardAmount: stripeAmount,
        creditAmount: money,
        isCreditGiven: z.boolean().describe("It stays given if Stripe's part fails afterwards."),
        lines: units,
        createdAt: instant,
      }),
    ),
    failureMessage: text.nullable(),
  })
  .meta({ id: "Order" });

export const refundOutput = refundAnswer.meta({ id: "Refund" });

export const refundOutcomeOutput = z.union([
  refundOutput,
  z.object({ refundId: text.nullable(), ...failure }).meta({ id: "FailedRefund" }),
]);
