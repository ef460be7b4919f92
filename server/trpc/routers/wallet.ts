import { z } from "zod";
import { purchaseOfCredit } from "../../orders/checkout";
import { getWallet } from "../../wallet/wallet";
import { amount, expectedCurrency, hasOneMeans, means } from "../inputs";
import { paymentOutput } from "../outputs/checkout";
import { walletOutput } from "../outputs/wallet";
import { accountProcedure, idempotentProcedure, router } from "../procedures";
import { orderLocation } from "./orders";

export const wallet = router({
  get: accountProcedure
    .meta({ openapi: { method: "GET", path: "/wallet", summary: "The store credit" } })
    .input(z.object({ cursor: z.int().min(1).nullish() }).nullish())
    .output(walletOutput)
    .query(({ ctx, input }) => getWallet(ctx.services.db, ctx.customer, input?.cursor)),

  topUp: idempotentProcedure({
    role: "account",
    input: z
      .object({ amount, expectedCurrency, ...means })
      .check(hasOneMeans)
      .refine((it) => it.confirmationToken || it.savedMethodId, {
        path: ["confirmationToken"],
        error: "confirmationToken or savedMethodId is needed.",
      }),
    output: paymentOutput,
    rest: { path: "/wallet/top-ups", summary: "Buy store credit", location: orderLocation },
  }).mutation(async ({ ctx, input }) => {
    const topUp = await ctx.services.savedMethods.withCustomer(ctx.customer, input);
    return ctx.services.payments.charge(ctx, {
      cartId: null,
      price: (tx) => purchaseOfCredit(tx, ctx, topUp()),
    });
  }),
});
