import { z } from "zod";
import { ALL_METHODS } from "@/lib/payment-methods";
import { line, method, money, needsCustomer, text } from "./fields";

export const accountOutput = z
  .object({ email: text, isStaff: z.boolean() })
  .meta({ id: "Account" })
  .nullable();

export const shopOutput = z
  .object({
    name: text,
    currency: text,
    pricesIncludeTax: z.boolean(),
    paymentMethods: z
      .array(z.enum(ALL_METHODS))
      .describe(
        "Those that are switched on. Each is offered where it suits the currency and amount.",
      ),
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

export const cartLine = z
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
      .object({
        idempotencyKey: text,
        orderId: text,
        status: z.enum(["pending", "processing", "succeeded"]),
        method,
        needsCustomer,
      })
      .nullable()
      .describe("The payment that has frozen the cart, or has closed the last one."),
  })
  .meta({ id: "Cart" });

export const editedCartOutput = cartOutput.extend({ id: text }).meta({ id: "EditedCart" });
