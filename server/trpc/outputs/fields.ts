import { z } from "zod";

// What the storefront's procedures answer. A field that is not named in this folder never leaves the
// server. The OpenAPI document is made from these schemas, and an `id` names one in it.

export const text = z.string();
/** Not `z.int()`: a cart that is too large to be paid can pass 2^53, and must still open to be edited. */
export const money = z
  .number()
  .refine(Number.isInteger)
  .meta({ id: "Money", type: "integer", description: "In Stripe's unit for the currency." });
export const instant = text.meta({ format: "date-time" });

export const line = { productId: text, name: text, unitPrice: money, quantity: z.int() };
export const failure = { status: z.literal("failed"), reason: text, message: text };
export const method = text
  .nullable()
  .describe(
    "Stripe's name for the way to pay. Null until it is known, or if Stripe takes nothing.",
  );
export const needsCustomer = z
  .boolean()
  .describe("The bank is waiting for the customer to confirm.");
