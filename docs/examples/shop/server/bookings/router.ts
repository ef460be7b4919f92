import { eq, getTableColumns, isNull } from "drizzle-orm";
import { isOwnedBy } from "@/server/auth/customers";
import { itemHolders } from "@/server/orders/items";
import { sellItem } from "@/server/orders/sell-item";
import { preconditionFailed } from "@/server/refusal";
import { itemPayment, line } from "@/server/trpc/inputs";
import { paymentOutput } from "@/server/trpc/outputs/checkout";
import { idempotentProcedure, publicProcedure, router } from "@/server/trpc/procedures";
import { slots } from "./schema";

export const bookings = router({
  book: idempotentProcedure({
    input: itemPayment.extend({ slotId: line(100) }),
    output: paymentOutput,
  }).mutation(({ ctx, input }) =>
    sellItem(ctx, input, async (tx) => {
      const [slot] = await tx.select().from(slots).where(eq(slots.id, input.slotId));
      if (!slot) throw preconditionFailed("unknown_slot", "That slot is no longer offered.");
      return { id: slot.id, name: slot.name, price: slot.price, stock: 1 };
    }),
  ),

  slots: publicProcedure.query(async ({ ctx }) => {
    const holders = itemHolders(ctx.services.db);
    return ctx.services.db
      .select({
        ...getTableColumns(slots),
        isFree: isNull(holders.orderId).mapWith(Boolean),
        isMine: isOwnedBy(holders.customerId, await ctx.visitor.findCustomer()),
      })
      .from(slots)
      .leftJoin(holders, eq(holders.itemId, slots.id))
      .orderBy(slots.id);
  }),
});
