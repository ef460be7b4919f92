import { createIdempotency } from "@payonce/trpc";
import { input, type Open, output, t } from "./contender";

/** The package with its default settings, as its README sets it up. */
export const openPayOnce: Open = async (db) => {
  const { idempotentProcedure } = createIdempotency({
    db,
    secret: "a secret that only the benchmark uses",
    procedure: t.procedure,
    scope: (ctx) => ctx.customerId,
  });
  const spend = idempotentProcedure({ input, output }).mutation(async ({ ctx, input }) => {
    await ctx.handler.before?.();
    return ctx.finish((tx) => ctx.handler.write(tx, { customerId: ctx.customerId, input }));
  });
  const createCaller = t.createCallerFactory(t.router({ spend }));
  return {
    send: ({ customerId, input }, handler) => createCaller({ customerId, handler }).spend(input),
  };
};
