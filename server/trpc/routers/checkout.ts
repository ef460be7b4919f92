import { z } from "zod";
import { signInRequired } from "../../auth/customers";
import { isOthersCart } from "../../cart/cart";
import { asksForPayment } from "../../cart/digest";
import { quoteCart, readPrices } from "../../cart/quote";
import { findDiscount } from "../../catalog/discount-codes";
import { purchaseOfCart } from "../../orders/checkout";
import { payPastStaleHolds, readCartShortages } from "../../orders/holds";
import { findLiveKey } from "../../orders/items";
import { findKeyUse } from "../../payments/keys";
import type { Context } from "../context";
import {
  choices,
  confirmationToken,
  earlierKey,
  email,
  expectedCurrency,
  held,
  pagePath,
} from "../inputs";
import { paymentOutcomeOutput, paymentOutput, quoteOutput } from "../outputs/checkout";
import { customerProcedure, idempotentProcedure, publicProcedure, router } from "../procedures";
import { orderLocation } from "./orders";

const payInput = z
  .object({
    ...choices,
    cartId: z.uuid(),
    expectedTotal: z.int().min(0),
    expectedCurrency,
    expectedDigest: z
      .string()
      .min(1)
      .max(255)
      .optional()
      .describe(
        "The `digest` of the quote that was shown. If the order differs, the answer is 412.",
      ),
    credit: z.int().min(0).optional(),
    email,
    confirmationToken: confirmationToken.optional(),
  })
  .refine(({ credit = 0, expectedTotal }) => credit <= expectedTotal, {
    path: ["credit"],
    error: "The credit cannot be more than the total.",
  })
  .refine((it) => it.confirmationToken || (it.credit ?? 0) === it.expectedTotal, {
    path: ["confirmationToken"],
    error: "confirmationToken is needed unless nothing is left for a card to pay.",
  });

export const checkout = router({
  /** A mutation only so that it is a POST: an address must not end up in a proxy's log of URLs. */
  quote: customerProcedure
    .meta({
      safeToRepeat: "It changes nothing.",
      openapi: {
        method: "POST",
        path: "/cart/quote",
        summary: "Price a cart for an address, a shipping option and a code",
        errorResponses: [404, 429],
      },
    })
    .input(z.object({ ...choices, cartId: z.uuid() }))
    .output(quoteOutput)
    .mutation(async ({ ctx, input }) => {
      const [prices] = await Promise.all([
        readPrices(ctx.services.db, ctx.customer, input),
        limitCodeGuesses(ctx, input.discountCode),
      ]);
      return quoteCart(prices, input);
    }),

  pay: idempotentProcedure({
    input: payInput,
    output: paymentOutput,
    rest: { path: "/payments", summary: "Pay for a cart", location: orderLocation },
  }).mutation(async ({ ctx, input }) => {
    await limitCodeGuesses(ctx, input.discountCode).catch(async (error) => {
      // The retry of a payment that exists is never refused.
      if (!(await findKeyUse(ctx.services.db, held(ctx.customer, input)))) throw error;
    });
    const readShortages = () => readCartShortages(ctx.services.db, input);
    return payPastStaleHolds(ctx.services.payments, readShortages, () =>
      ctx.services.payments.charge(ctx, {
        cartId: input.cartId,
        price: (tx) => purchaseOfCart(tx, ctx, input),
        isAskedFor: (digest) => asksForPayment(input, digest),
      }),
    );
  }),
});

export const payments = router({
  /** What a page that sells items must know before it offers one. */
  onPage: publicProcedure.input(z.object({ page: pagePath })).query(async ({ ctx, input }) => {
    const customer = await ctx.visitor.findCustomer();
    const { db, config } = ctx.services;
    const liveKey = customer ? await findLiveKey(db, customer, input.page) : null;
    return { customerId: customer?.id ?? null, liveKey, cardForm: config.cardForm };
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

/**
 * Counts a network's unknown discount codes. Past the limit a right code is refused like a wrong
 * one, or the refusal would still tell them apart. Never call it inside a transaction.
 */
async function limitCodeGuesses({ services, visitor }: Context, code: string | undefined) {
  if (!code) return;
  const { unknownCodes } = services.limits;
  const network = visitor.clientHash();
  const [{ isUnknown }] = await Promise.all([
    findDiscount(services.db, code),
    unknownCodes.check(network),
  ]);
  if (isUnknown) await unknownCodes(network);
}
