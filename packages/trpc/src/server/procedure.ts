// The tRPC side: the key in the input, the middleware, and what a client sees of its errors.
import type { ServerResponse } from "node:http";
import {
  getTRPCErrorFromUnknown,
  type TRPCDefaultErrorShape,
  TRPCError,
  type TRPCProcedureBuilder,
  type TRPCUnsetMarker as Unset,
} from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { z } from "zod";
import type { ClaimedKey } from "../protocol.ts";
import { IdempotencyError, type Refusal } from "./errors.ts";
import { createKeyStore } from "./store.ts";
import type {
  AnyDatabase,
  KeyedContext,
  KeyStore,
  KeyStoreOptions,
  ProcedureOptions,
  TransactionOf,
} from "./types.ts";

const KEY_RULE = "idempotencyKey must be 1 to 255 letters, digits or any of - _ : .";

export const idempotencyKeySchema = z
  .string({ error: ({ input }) => (input === undefined ? "idempotencyKey is missing." : KEY_RULE) })
  .regex(/^[\w:.-]{1,255}$/, KEY_RULE);

/** Errors that no retry can change, which are stored. Any other frees the key. */
const FINAL_CODES = ["PAYMENT_REQUIRED", "PRECONDITION_FAILED"];

type Merge<Base, Added> = Base extends unknown ? Omit<Base, keyof Added> & Added : never;
type And<Base, Added> = [Base] extends [Unset] ? Added : Base & Added;
type Base<Context, Meta, Added, In, Parsed, ErrorShape> = TRPCProcedureBuilder<
  Context,
  Meta,
  Added,
  In,
  Parsed,
  Unset,
  Unset,
  false,
  ErrorShape
>;

/**
 * Starts a mutation that takes an `idempotencyKey` and has its effect once. It takes the whole input
 * here, because a middleware runs after only the parsers before it, and bad input must claim no key.
 */
export type IdempotentProcedure<Tx, Context, Meta, Added, In, Parsed, ErrorShape> = <
  Input extends z.ZodObject,
  Output extends z.ZodType,
>(schemas: {
  input: Input;
  output: Output;
}) => Pick<
  TRPCProcedureBuilder<
    Context,
    Meta,
    Merge<Added, KeyedContext<Tx, z.input<Output>>>,
    And<In, WithKey<z.input<Input>, ClaimedKey>>,
    And<Parsed, WithKey<z.output<Input>, string>>,
    z.input<Output>,
    z.output<Output>,
    false,
    ErrorShape
  >,
  "use" | "mutation"
>;

/** Zod types an empty object as a record that can have no property, not even the key. */
type WithKey<Fields, Key> = (Fields extends Record<string, never> ? unknown : Fields) & {
  idempotencyKey: Key;
};

/** Protects mutations with keys that are kept in `db`. */
export function createIdempotency<Db extends AnyDatabase, Context, Meta, Added, In, Parsed, Shape>(
  options: { procedure: Base<Context, Meta, Added, In, Parsed, Shape> } & KeyStoreOptions<Db> &
    ProcedureOptions<NoInfer<Merge<Context, Added>>>,
): {
  idempotentProcedure: IdempotentProcedure<
    TransactionOf<Db>,
    Context,
    Meta,
    Added,
    In,
    Parsed,
    Shape
  >;
  prune: KeyStore<unknown>["prune"];
  store: KeyStore<TransactionOf<Db>>;
} {
  const store = createKeyStore(options);
  const idempotentProcedure = createIdempotentProcedure({ ...options, store: () => store });
  return { idempotentProcedure, prune: store.prune, store };
}

/** As `createIdempotency`, with a store that is found for each call. */
export function createIdempotentProcedure<Tx, Context, Meta, Added, In, Parsed, Shape>(
  options: {
    procedure: Base<Context, Meta, Added, In, Parsed, Shape>;
    store(ctx: NoInfer<Merge<Context, Added>>): KeyStore<Tx>;
  } & ProcedureOptions<NoInfer<Merge<Context, Added>>>,
): IdempotentProcedure<Tx, Context, Meta, Added, In, Parsed, Shape> {
  // tRPC's types cannot follow a builder whose context is still generic.
  return ((schemas: Schemas) => buildProcedure(options as never, schemas)) as never;
}

type Schemas = { input: z.ZodObject; output: z.ZodType };
type Options = ProcedureOptions<object> & {
  procedure: Base<object, object, object, Unset, Unset, unknown>;
  store(ctx: object): KeyStore<unknown>;
};

function buildProcedure(options: Options, { input, output }: Schemas) {
  const { isFinal, setHeader = setAdapterHeader, errorFormatter = ({ shape }) => shape } = options;
  if (typeof options.scope !== "function") throw new TypeError("`scope` must be a function.");
  if (typeof input?.extend !== "function") throw new TypeError("`input` must be a z.object().");
  if (typeof output?.parseAsync !== "function")
    throw new TypeError("`output` must be a Zod schema.");

  const { use, mutation } = options.procedure
    .input(input.extend({ idempotencyKey: idempotencyKeySchema }))
    // tRPC's default shape has no room for `final`, without which a client could not tell a stored
    // refusal from one by an earlier middleware, to a retry whose first try had succeeded.
    .errors(({ error, ...call }) => {
      if (!(error instanceof IdempotencyError)) return undefined;
      const shape = errorFormatter({ ...call, error, shape: shapeOf(error, call.path) });
      const message = error.data.final ? error.message : shape.message;
      return { ...shape, message, data: { ...shape.data, ...error.data } };
    })
    .use(async ({ ctx, path, type, next, getRawInput }) => {
      const input = (await getRawInput()) as { idempotencyKey: string };
      const scope = checkScope(await options.scope(ctx, input.idempotencyKey));

      function finalRefusalOf(cause: unknown): Refusal | undefined {
        const error = getTRPCErrorFromUnknown(cause);
        if (!FINAL_CODES.includes(error.code)) return undefined;
        // Formatted now, since an error's class and its cause cannot be stored.
        const shape = errorFormatter({
          ctx,
          path,
          type,
          input,
          error,
          shape: shapeOf(error, path),
        });
        const { code: _, httpStatus: __, path: ___, ...data } = (shape.data ?? {}) as DefaultData;
        return { code: error.code, message: shape.message, data: { ...data, final: true } };
      }

      async function run(keyed: KeyedContext<unknown>) {
        const result = await next({ ctx: keyed });
        if (!result.ok) throw result.error;
        return result.data;
      }

      const parseOutput = (value: unknown) => output.parseAsync(value).catch(refuseOutput);
      const { answer, isReplay } = await options
        .store(ctx)
        .runOnce({ scope, path, input, run, parseOutput, isFinal, finalRefusalOf })
        .catch((error) => {
          const seconds = error instanceof IdempotencyError && error.data.retryAfterSeconds;
          if (seconds) setHeader(ctx, "Retry-After", String(seconds));
          throw error;
        });

      if (isReplay) setHeader(ctx, "Idempotent-Replayed", "true");
      if ("refusal" in answer) throw new IdempotencyError(answer.refusal);
      // tRPC's marker is only a type brand, which is what lets a replay skip `next`.
      const result = { ok: true, data: answer.data, marker: "middlewareMarker" };
      return result as Awaited<ReturnType<typeof next>>;
    })
    .output(output);
  return { use, mutation };
}

type DefaultData = TRPCDefaultErrorShape["data"];

/** tRPC's default shape without its stack, which would differ between a refusal and its replay. */
function shapeOf(error: TRPCError, path: string | undefined): TRPCDefaultErrorShape {
  const { code, message } = error;
  const data = { code, httpStatus: getHTTPStatusCodeFromError(error), path };
  return { message, code: TRPC_ERROR_CODES_BY_KEY[code], data };
}

/** Callers with no scope would share one, and could replay each other's answers. */
function checkScope(scope: unknown): string {
  if (scope === undefined || scope === null || scope === "") {
    const message = "This call needs a signed-in caller: its idempotencyKey has no scope.";
    throw new TRPCError({ code: "UNAUTHORIZED", message });
  }
  if (typeof scope === "string") return scope;
  throw new TypeError(`\`scope\` must return a string, and its result's type is ${typeof scope}.`);
}

function refuseOutput(cause: unknown): never {
  throw new TRPCError({
    code: "INTERNAL_SERVER_ERROR",
    message: "Output validation failed",
    cause,
  });
}

/** These are the names under which tRPC's adapters give a response to `createContext`. */
function setAdapterHeader(ctx: object, name: string, value: string): void {
  const { resHeaders, res } = ctx as { resHeaders?: Headers; res?: Partial<ServerResponse> };
  if (resHeaders) resHeaders.set(name, value);
  // A streamed batch has sent its headers already.
  else if (!res?.headersSent) res?.setHeader?.(name, value);
}
