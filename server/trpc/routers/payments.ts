import { z } from "zod";
import { signInRequired } from "../../auth/customers";
import { isOthersCart } from "../../cart/cart";
import { findLiveKey } from "../../orders/items";
import { returnOutcome } from "../../payments/bank-return";
import { confirmationToken, earlierKey, held, pagePath, savedMethodId } from "../inputs";
import { paymentOutcomeOutput, savedMethodsOutput } from "../outputs/checkout";
import { accountProcedure, customerProcedure, publicProcedure, router } from "../procedures";

export const payments = router({
  /** What a page that sells items must know before it offers one. */
  onPage: publicProcedure.input(z.object({ page: pagePath })).query(async ({ ctx, input }) => {
    const customer = await ctx.visitor.findCustomer();
    const { db, config } = ctx.services;
    const liveKey = customer ? await findLiveKey(db, customer, input.page) : null;
    return { customerId: customer?.id ?? null, liveKey, cardForm: config.cardForm };
  }),

  /** For whoever has the token from a payment's `return_url`, with or without its cookie. */
  afterReturn: publicProcedure
    .input(z.object({ token: z.string().max(255) }))
    .output(returnOutcome)
    .query(async ({ ctx, input }) => {
      const customer = await ctx.visitor.findCustomer();
      return ctx.services.payments.followReturn(input.token, customer?.ids ?? []);
    }),

  resume: customerProcedure
    .meta({
      safeToRepeat: "It only advances a payment that exists.",
      openapi: {
        method: "POST",
        path: "/payments/resume",
        summary: "Carry on with the payment of an earlier key",
        errorResponses: [404, 422],
      },
    })
    .input(earlierKey)
    .output(paymentOutcomeOutput)
    .mutation(({ ctx, input }) => ctx.services.payments.resume(held(ctx.customer, input))),

  abandon: customerProcedure
    .meta({
      safeToRepeat: "A key is closed once, and a payment is canceled once.",
      openapi: {
        method: "POST",
        path: "/payments/abandon",
        summary: "Cancel the payment of an earlier key if it still can be, and learn its outcome",
        errorResponses: [422, 429],
      },
    })
    .input(
      earlierKey.extend({
        cartId: z
          .uuid()
          .optional()
          .describe(
            "Send it for a cart's payment. Under another customer the answer is then a 401, not a false `failed`.",
          ),
        confirmationToken: confirmationToken
          .optional()
          .describe(
            "The one that was sent. Stripe is asked about it before the answer is `failed`.",
          ),
      }),
    )
    .output(paymentOutcomeOutput)
    .mutation(async ({ ctx, input }) => {
      const { db, sweep, payments } = ctx.services;
      if (input.cartId) {
        // The sweep can bring the cart back.
        await sweep();
        // Under a new cookie the key would look unused, and "failed" could be false.
        if (await isOthersCart(db, ctx.customer, input.cartId)) throw signInRequired();
      }
      const clues = { ...input, clientHash: ctx.visitor.clientHash() };
      return payments.abandon(held(ctx.customer, input), clues);
    }),
});

export const savedMethods = router({
  list: accountProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/saved-methods",
        summary: "The account's saved ways to pay, newest first",
        errorResponses: [429],
      },
    })
    .output(savedMethodsOutput)
    .query(async ({ ctx }) => ({ methods: await ctx.services.savedMethods.list(ctx.customer) })),

  remove: accountProcedure
    .meta({
      safeToRepeat: "What is removed stays removed.",
      openapi: {
        method: "DELETE",
        path: "/saved-methods/{savedMethodId}",
        summary: "Remove a saved way to pay, for good",
        errorResponses: [404, 429],
      },
    })
    .input(z.object({ savedMethodId }))
    .output(z.object({ isRemoved: z.literal(true) }))
    .mutation(async ({ ctx, input }) => {
      await ctx.services.savedMethods.remove(ctx.customer, input.savedMethodId);
      return { isRemoved: true as const };
    }),
});
