import { z } from "zod";
import { idempotencyKeySchema } from "../idempotency/key";
import { paymentAnswerSchema } from "../payments/payments";
import { getCart, removeCartItem, setCartItem } from "../shop/cart";
import { listProducts, requireProduct } from "../shop/catalog";
import { purchaseOfCart } from "../shop/checkout";
import { getOrder, listOrders } from "../shop/orders";
import { confirmationToken, email, productId, quantity } from "./inputs";
import { customerProcedure, idempotentProcedure, publicProcedure, router } from "./procedures";

const catalog = router({
  list: publicProcedure.query(({ ctx }) => listProducts(ctx.services.db)),
});

// These set a state and never add to it, so repeating them is harmless and they need no key.
const cart = router({
  get: publicProcedure.query(async ({ ctx }) =>
    getCart(ctx.services.db, await ctx.visitor.findCustomerId()),
  ),

  setItem: publicProcedure
    .input(z.object({ productId, quantity }))
    .mutation(async ({ ctx, input }) => {
      await requireProduct(ctx.services.db, input.productId);
      return setCartItem(ctx.services.db, await ctx.visitor.ensureCustomerId(), input);
    }),

  removeItem: customerProcedure
    .input(z.object({ productId }))
    .mutation(({ ctx, input }) => removeCartItem(ctx.services.db, ctx.customerId, input.productId)),
});

const checkout = router({
  pay: idempotentProcedure({
    input: z.object({ cartId: z.uuid(), expectedTotal: z.int().min(0), email, confirmationToken }),
    output: paymentAnswerSchema,
  }).mutation(({ ctx, input }) =>
    ctx.services.payments.charge(ctx, (tx) => purchaseOfCart(tx, ctx, input)),
  ),
});

// These name an earlier request by its key, and do not claim it.
const attemptProcedure = customerProcedure
  .input(z.object({ idempotencyKey: idempotencyKeySchema }))
  .use(({ ctx, input, next }) =>
    next({ ctx: { attempt: { customerId: ctx.customerId, key: input.idempotencyKey } } }),
  );

const payments = router({
  resume: attemptProcedure.mutation(({ ctx }) => ctx.services.payments.resume(ctx.attempt)),
  abandon: attemptProcedure.mutation(({ ctx }) => ctx.services.payments.abandon(ctx.attempt)),
});

const orders = router({
  list: publicProcedure
    .input(z.object({ cursor: z.uuid().nullish() }).nullish())
    .query(async ({ ctx, input }) =>
      listOrders(ctx.services.db, await ctx.visitor.findCustomerId(), input?.cursor),
    ),

  get: publicProcedure
    .input(z.object({ orderId: z.uuid() }))
    .query(async ({ ctx, input }) =>
      getOrder(ctx.services.db, await ctx.visitor.findCustomerId(), input.orderId),
    ),
});

export const appRouter = router({ catalog, cart, checkout, payments, orders });

export type AppRouter = typeof appRouter;
