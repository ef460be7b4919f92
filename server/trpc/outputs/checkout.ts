import { z } from "zod";
import { paymentAnswer } from "../../payments/outcome";
import { failure, money, text } from "./fields";
import { cartLine } from "./shop";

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
    digest: text.describe("Opaque. Send it with the payment, as `expectedDigest`."),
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

export const paymentOutput = paymentAnswer.meta({ id: "Payment" });

export const paymentOutcomeOutput = z.union([
  paymentOutput,
  z
    .object({ orderId: text.nullable(), paymentId: text.nullable(), ...failure })
    .meta({ id: "FailedPayment" }),
]);

export const savedMethodsOutput = z.object({
  methods: z.array(
    z
      .object({
        id: text.describe("Send it with a payment, as `savedMethodId`."),
        method: text,
        brand: text.nullable().describe("The card's network, or the bank."),
        last4: text.nullable(),
        expiry: z.object({ month: z.int(), year: z.int() }).nullable(),
      })
      .meta({ id: "SavedMethod" }),
  ),
});
