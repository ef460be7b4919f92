import { createIdempotentProcedure } from "@payonce/trpc";
import { initTRPC, type TRPCCreateRouterOptions } from "@trpc/server";
import type { OpenApiMeta } from "trpc-to-openapi";
import type { z } from "zod";
import { isFinalAnswer } from "@/lib/protocol";
import { type Role, requireRole } from "../auth/customers";
import type { KeyedRequest } from "../idempotency/key";
import { findKeyOwner } from "../payments/keys";
import { Refusal } from "../refusal";
import type { Context } from "./context";
import { declarable, type OnlyDeclared } from "./declared";
import { formatError, maskUnexpected } from "./errors";

export interface Meta {
  /** `router` takes no mutation that has neither this nor `safeToRepeat`. */
  isKeyed?: true;
  /** Why running this mutation twice is the same as running it once. */
  safeToRepeat?: string;
  /** The lowest that is let in. */
  role?: Role;
  /** Serves it under `/api/v1` too. It then needs an `.output()`. */
  openapi?: OpenApiMeta["openapi"];
  /** Over REST, its final answer is a 201. */
  isCreation?: true;
  locationOf?(output: never): string;
}

const t = initTRPC.context<Context>().meta<Meta>().create({ errorFormatter: formatError });

export const { mergeRouters, createCallerFactory } = t;

export const router = <Routes extends TRPCCreateRouterOptions>(
  routes: Routes & NoInfer<OnlyDeclared<Routes>>,
) => t.router<Routes>(routes);

const baseProcedure = t.procedure.use(async ({ ctx, path, next }) => {
  const result = await next();
  if (result.ok || result.error.code !== "INTERNAL_SERVER_ERROR") return result;
  ctx.services.log.error({ err: result.error.cause ?? result.error, path }, "A procedure failed");
  throw maskUnexpected(result.error);
});

export const publicProcedure = declarable(baseProcedure);

const procedureFor = (role: Role) =>
  publicProcedure.meta({ role }).use(async ({ ctx, next }) => {
    const customer = await ctx.visitor.findCustomer();
    const names = [encodeURIComponent(customer?.email ?? ""), ...(customer?.ids ?? [])];
    if (ctx.expectedAccount && !names.includes(ctx.expectedAccount)) {
      throw new Refusal(
        "UNAUTHORIZED",
        "You are no longer signed in to the same account. Reload this page.",
        { reason: "account_changed" },
      );
    }
    return next({ ctx: { customer: requireRole(customer, role) } });
  });

export const customerProcedure = declarable(procedureFor("customer"));
export const accountProcedure = declarable(procedureFor("account"));
export const staffProcedure = declarable(procedureFor("staff"));

/** A mutation that takes an `idempotencyKey` and has its effect once, for a customer or staff. */
export function idempotentProcedure<
  Shape extends z.ZodRawShape,
  Output extends z.ZodType,
>(options: {
  input: z.ZodObject<Shape>;
  output: Output;
  role?: Role;
  /** Serves it as a POST under `/api/v1` too, with the key in the `Idempotency-Key` header. */
  rest?: {
    /** `{name}` takes that field of the input from the path. */
    path: `/${string}`;
    summary?: string;
    /** The route at which to read what was made, for the `Location` header. */
    location?(output: z.output<Output>): `/${string}`;
  };
}) {
  const { rest } = options;
  const restMeta: Meta | undefined = rest && {
    openapi: { method: "POST", path: rest.path, summary: rest.summary },
    isCreation: true,
    locationOf: rest.location,
  };
  const keyed = createIdempotentProcedure({
    procedure: declarable(procedureFor(options.role ?? "customer")).meta({
      ...restMeta,
      isKeyed: true,
    }),
    store: (ctx) => ctx.services.keys,
    scope: (ctx, key) => findKeyOwner(ctx.services.db, ctx.customer, key),
    isFinal: isFinalAnswer,
    errorFormatter: formatError,
    setHeader(ctx, name, value) {
      // `headersFor` sets that one, for every refusal.
      if (name !== "Retry-After") ctx.responseHeaders?.set(name, value);
    },
  });
  const { mutation } = keyed({ input: options.input.strict(), output: options.output }).use(
    ({ ctx, next }) => {
      const { scope, key, fingerprint } = ctx.idempotency;
      const request: KeyedRequest = { customerId: scope, key, fingerprint };
      return next({ ctx: { request } });
    },
  );
  return { mutation };
}
