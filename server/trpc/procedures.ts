import { initTRPC } from "@trpc/server";
import type { z } from "zod";
import { idempotencyKeySchema } from "../idempotency/key";
import { answerOnce, type KeyedContext } from "../idempotency/middleware";
import { Refusal } from "../refusal";
import type { Context } from "./context";
import { formatError, maskUnexpected } from "./errors";

const t = initTRPC.context<Context>().create({ errorFormatter: formatError });

export const { router, createCallerFactory } = t;

export const publicProcedure = t.procedure.use(async ({ ctx, path, next }) => {
  const result = await next();
  if (result.ok || result.error.code !== "INTERNAL_SERVER_ERROR") return result;
  ctx.services.log.error({ err: result.error.cause ?? result.error, path }, "A procedure failed");
  throw maskUnexpected(result.error);
});

export const customerProcedure = publicProcedure.use(async ({ ctx, next }) => {
  const customerId = await ctx.visitor.findCustomerId();
  if (!customerId) {
    throw new Refusal("UNAUTHORIZED", "Your session has ended, or cookies are blocked.", {
      reason: "no_session",
    });
  }
  return next({ ctx: { customerId } });
});

/**
 * A mutation that takes an `idempotencyKey` and has its effect once. It is a factory because a
 * middleware runs after only the parsers declared before it, and invalid input must not claim a key.
 */
export function idempotentProcedure<
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
>(schemas: { input: z.ZodObject<Shape>; output: Output }) {
  const input = schemas.input.extend({ idempotencyKey: idempotencyKeySchema }).strict();
  const { mutation } = customerProcedure
    .input(input)
    .use((call) =>
      answerOnce(
        { ...call, next: (options: { ctx: KeyedContext<z.input<Output>> }) => call.next(options) },
        schemas.output,
      ),
    )
    .output(schemas.output);
  return { mutation };
}
