import { z } from "zod";
import { isOwnedBy } from "@/server/auth/customers";
import { line } from "@/server/trpc/inputs";
import { idempotentProcedure, publicProcedure, router } from "@/server/trpc/procedures";
import { waitlistEntries } from "./schema";

export const waitlist = router({
  join: idempotentProcedure({
    role: "customer",
    input: z.object({ topic: line(100) }),
    output: z.object({ place: z.int() }),
  }).mutation(({ ctx, input }) =>
    ctx.finish(async (tx) => {
      await tx.insert(waitlistEntries).values({ customerId: ctx.customer.id, topic: input.topic });
      return { place: await tx.$count(waitlistEntries) };
    }),
  ),

  mine: publicProcedure.query(async ({ ctx }) =>
    ctx.services.db
      .select({ topic: waitlistEntries.topic })
      .from(waitlistEntries)
      .where(isOwnedBy(waitlistEntries.customerId, await ctx.visitor.findCustomer())),
  ),
});
