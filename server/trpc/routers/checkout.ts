import { z } from "zod";
import { asksForPayment } from "../../cart/digest";
import { quoteCart, readPrices } from "../../cart/quote";
import { findDiscount } from "../../catalog/discount-codes";
import { purchaseOfCart } from "../../orders/checkout";
import { payPastStaleHolds, readCartShortages } from "../../orders/holds";
import { findKeyOwner, findKeyUse } from "../../payments/keys";
import type { Context } from "../context";
import { choices, earlierKey, email, expectedCurrency, hasOneMeans, held, means } from "../inputs";
import { paymentOutput, quoteOutput } from "../outputs/checkout";
import { customerProcedure, idempotentProcedure, router } from "../procedures";
import { orderLocation } from "./orders";

const orderInput = z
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
  })
  .refine(({ credit = 0, expectedTotal }) => credit <= expectedTotal, {
    path: ["credit"],
    error: "The credit cannot be more than the total.",
  });

const payInput = orderInput
  .safeExtend(means)
  .check(hasOneMeans)
  .refine(
    (it) => it.confirmationToken || it.savedMethodId || (it.credit ?? 0) === it.expectedTotal,
    {
      path: ["confirmationToken"],
      error: "confirmationToken or savedMethodId is needed unless nothing is left to charge.",
    },
  );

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

  /** Optional. Sent while the browser tokenizes, it saves the Pay that follows one call to Stripe. */
  headStart: customerProcedure
    .meta({ safeToRepeat: "It holds nothing, and Stripe makes one unconfirmed intent for a key." })
    .input(orderInput.safeExtend({ ...earlierKey.shape, savesMethod: means.savesMethod }).strict())
    .output(z.object({ orderId: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const { db, payments, savedMethods, sweep } = ctx.services;
      const key = input.idempotencyKey;
      const [customerId, order] = await Promise.all([
        findKeyOwner(db, ctx.customer, key),
        savedMethods.withCustomer(ctx.customer, input),
        limitCodeGuesses(ctx, input.discountCode),
        // One that Pay set off would cancel this intent, which has no payment yet.
        sweep(),
      ]);
      const purchase = await purchaseOfCart(db, ctx, order(), { isPaying: false });
      return { orderId: await payments.headStart({ customerId, key }, input.cartId, purchase) };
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
    const order = await ctx.services.savedMethods.withCustomer(ctx.customer, input);
    const readShortages = () => readCartShortages(ctx.services.db, input);
    return payPastStaleHolds(ctx.services.payments, readShortages, () =>
      ctx.services.payments.charge(ctx, {
        cartId: input.cartId,
        price: (tx) => purchaseOfCart(tx, ctx, order()),
        isAskedFor: (digest) => asksForPayment(input, digest),
      }),
    );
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
