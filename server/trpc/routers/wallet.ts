import { z } from "zod";
import { purchaseOfCredit } from "../../orders/checkout";
import { getWallet } from "../../wallet/wallet";
import { amount, confirmationToken, expectedCurrency } from "../inputs";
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
    input: z.object({ amount, expectedCurrency, confirmationToken }),
    output: paymentOutput,
    rest: { path: "/wallet/top-ups", summary: "Buy store credit", location: orderLocation },
  }).mutation(({ ctx, input }) =>
    ctx.services.payments.charge(ctx, {
      cartId: null,
      price: (tx) => purchaseOfCredit(tx, ctx, input),
    }),
  ),
});
