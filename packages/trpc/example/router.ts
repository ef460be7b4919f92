import { createIdempotency } from "@payonce/trpc";
import superjson from "superjson";
import { z } from "zod";
import { db } from "./db";
import { bookings } from "./schema";
import { t } from "./trpc";

export const { idempotentProcedure, prune } = createIdempotency({
  db,
  secret: process.env.IDEMPOTENCY_SECRET ?? "",
  procedure: t.procedure,
  scope: (ctx) => ctx.userId,
  transformer: superjson, // only if your tRPC has one
});

export const appRouter = t.router({
  book: idempotentProcedure({
    input: z.object({ room: z.string(), startsAt: z.date() }),
    output: z.object({ id: z.number(), startsAt: z.date() }),
  }).mutation(({ ctx, input: { room, startsAt } }) =>
    ctx.finish(async (tx) => {
      const [booking] = await tx.insert(bookings).values({ room, startsAt }).returning();
      if (!booking) throw new Error("Nothing was inserted");
      return booking;
    }),
  ),
});
