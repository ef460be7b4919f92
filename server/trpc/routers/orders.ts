import { z } from "zod";
import { getOrder, listOrders } from "../../orders/orders";
import { orderOutput, ordersOutput } from "../outputs/orders";
import { publicProcedure, router } from "../procedures";

export const orderLocation = ({ orderId }: { orderId: string }) => `/orders/${orderId}` as const;

export const orders = router({
  list: publicProcedure
    .meta({ openapi: { method: "GET", path: "/orders", summary: "The orders, newest first" } })
    .input(
      z.object({ cursor: z.uuid().nullish(), withoutFailed: z.boolean().optional() }).nullish(),
    )
    .output(ordersOutput)
    .query(async ({ ctx, input }) =>
      listOrders(ctx.services.db, await ctx.visitor.findCustomer(), input ?? undefined),
    ),

  get: publicProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/orders/{orderId}",
        summary: "One order. The token from its mail needs no session",
        errorResponses: [404],
      },
    })
    .input(z.object({ orderId: z.uuid(), token: z.uuid().optional() }))
    .output(orderOutput)
    .query(async ({ ctx, input }) =>
      getOrder(ctx.services.db, await ctx.visitor.findCustomer(), input),
    ),
});
