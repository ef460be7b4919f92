import { z } from "zod";
import { MAX_SEARCH_LENGTH } from "@/lib/protocol";
import { listAttention, resolveAlarm } from "../../admin/attention";
import { inspectOrder } from "../../admin/order";
import { resendAnswerSchema, resendReceipt } from "../../admin/receipts";
import { searchOrders } from "../../admin/search";
import { listToShip, markShipped } from "../../admin/shipping";
import { readStats } from "../../admin/stats";
import { email } from "../inputs";
import { idempotentProcedure, router, staffProcedure } from "../procedures";

const text = z
  .string()
  .max(MAX_SEARCH_LENGTH, `Use at most ${MAX_SEARCH_LENGTH} characters.`)
  .refine((it) => !it.includes("\0"), "Text cannot hold a NUL character.");
const page = z.object({ cursor: z.uuid().nullish() });
const oneOrder = z.object({ orderId: z.uuid() });

export const admin = router({
  search: staffProcedure
    .input(page.extend({ query: text.optional() }).nullish())
    .query(({ ctx, input }) => searchOrders(ctx.services.db, input?.query ?? "", input?.cursor)),

  order: staffProcedure
    .input(oneOrder)
    .query(({ ctx, input }) => inspectOrder(ctx.services, input.orderId)),

  resendReceipt: idempotentProcedure({
    role: "staff",
    input: oneOrder.extend({ email: email.optional() }),
    output: resendAnswerSchema,
  }).mutation(({ ctx, input }) => ctx.finish((tx) => resendReceipt(ctx.services, tx, input))),

  toShip: staffProcedure
    .input(page.nullish())
    .query(({ ctx, input }) => listToShip(ctx.services.db, input?.cursor)),

  markShipped: staffProcedure
    .meta({ safeToRepeat: "An order keeps the time at which it was first marked." })
    .input(oneOrder)
    .mutation(({ ctx, input }) => markShipped(ctx.services.db, input.orderId)),

  attention: staffProcedure.query(({ ctx }) => listAttention(ctx.services.db)),

  resolveAlarm: staffProcedure
    .meta({ safeToRepeat: "An alarm keeps the time at which it was first marked." })
    .input(z.object({ kind: text, subject: text }))
    .mutation(({ ctx, input }) => resolveAlarm(ctx.services.db, input)),

  stats: staffProcedure.query(({ ctx }) => readStats(ctx.services.db)),
});
