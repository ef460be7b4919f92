import { z } from "zod";
import { MAX_CART_LINES } from "../../cart/cart";
import { describeRefund } from "../../orders/refunds";
import { amount, earlierKey, held, productId, quantity } from "../inputs";
import { refundOutcomeOutput, refundOutput } from "../outputs/orders";
import { idempotentProcedure, router, staffProcedure } from "../procedures";

export const units = z.object({ productId, quantity });

export const refunds = router({
  create: idempotentProcedure({
    role: "staff",
    input: z
      .object({
        paymentId: z.uuid(),
        amount: amount.optional(),
        destination: z.enum(["original", "credit"]).default("original"),
        lines: z
          .array(units.extend({ isReturn: z.boolean().optional() }))
          .max(2 * MAX_CART_LINES)
          .optional(),
        restock: z.array(units).max(MAX_CART_LINES).optional(),
        expectedRefunded: z.int().min(0).optional(),
      })
      .refine((it) => it.amount !== undefined || it.lines?.length, {
        path: ["amount"],
        error: "Give an amount, or the lines to refund.",
      }),
    output: refundOutput,
    rest: {
      path: "/refunds",
      summary: "Refund some or all of a payment",
      location: ({ refundId }) => `/refunds/${refundId}`,
    },
  }).mutation(({ ctx, input }) =>
    ctx.services.refunds.create(ctx, {
      ...input,
      staffEmail: ctx.customer.email,
      describe: describeRefund(input),
    }),
  ),

  get: staffProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/refunds/{refundId}",
        summary: "One refund",
        errorResponses: [404],
      },
    })
    .input(z.object({ refundId: z.uuid() }))
    .output(refundOutcomeOutput)
    .query(({ ctx, input }) => ctx.services.refunds.get(input.refundId)),

  abandon: staffProcedure
    .meta({
      safeToRepeat: "A key is closed once, and a refund that exists is only advanced.",
      openapi: {
        method: "POST",
        path: "/refunds/abandon",
        summary: "Learn the outcome of an earlier key, and close it if it has no refund",
        errorResponses: [409, 422, 429],
      },
    })
    .input(
      earlierKey.extend({
        paymentId: z
          .uuid()
          .optional()
          .describe("Its refunds are read from Stripe before the answer is `failed`."),
      }),
    )
    .output(refundOutcomeOutput)
    .mutation(({ ctx, input }) =>
      ctx.services.refunds.abandon(held(ctx.customer, input), input.paymentId),
    ),

  writeOff: staffProcedure
    .meta({ safeToRepeat: "It changes only a refund that is still pending." })
    .input(z.object({ refundId: z.uuid() }))
    .mutation(({ ctx, input }) => ctx.services.refunds.writeOff(input.refundId)),
});
