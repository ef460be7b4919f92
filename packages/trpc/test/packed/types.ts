// Never run. `tsc` fails if a line that is expected to be refused compiles.
import { createIdempotency, createIdempotentProcedure } from "@payonce/trpc";
import { useIdempotentMutation } from "@payonce/trpc/react";
import { createTRPCClient } from "@trpc/client";
import { initTRPC, type TRPCDefaultErrorShape, type TRPCError } from "@trpc/server";
import { z } from "zod";
import { db } from "./db";

const errorFormatter = ({ shape, error }: { shape: TRPCDefaultErrorShape; error: TRPCError }) => ({
  ...shape,
  data: { ...shape.data, why: error.cause?.message },
});
const t = initTRPC.context<{ user: { id: string } | null }>().create({ errorFormatter });
const signedIn = t.procedure.use(({ ctx, next }) =>
  next({ ctx: { user: ctx.user ?? { id: "" } } }),
);

const { idempotentProcedure, store } = createIdempotency({
  db,
  secret: "",
  procedure: signedIn,
  scope: (ctx) => ctx.user.id,
  errorFormatter,
});
// @ts-expect-error: this procedure's user can be null
createIdempotency({ db, secret: "", procedure: t.procedure, scope: (ctx) => ctx.user.id });

const inTeam = createIdempotentProcedure({
  store: () => store,
  procedure: signedIn.input(z.object({ team: z.string() })),
  scope: async (ctx) => ctx.user.id,
});

const count = idempotentProcedure({
  input: z.object({ by: z.number().default(1) }),
  output: z.number(),
});
const nothing = { input: z.object({}), output: z.void() };

const router = t.router({
  count: count.mutation(({ ctx, input }) =>
    ctx.finish(async (tx) => {
      // @ts-expect-error: `tx` knows the app's schema
      tx.query.elsewhere;
      return (await tx.query.bookings.findMany()).length + input.by + ctx.user.id.length;
    }),
  ),
  // @ts-expect-error: not the output's type
  wrong: count.mutation(({ ctx }) => ctx.finish(async () => "one")),
  empty: idempotentProcedure(nothing).mutation(() => {}),
  team: inTeam(nothing).mutation(({ input }) => void input.team.length),
  plain: t.procedure.input(z.object({ idempotencyKey: z.string() })).mutation(() => 1),
});
// @ts-expect-error: input that is added later would not be validated before the claim
count.input(z.object({}));

export function useTypes(name: string) {
  const api = createTRPCClient<typeof router>({ links: [] });
  api.empty.mutate({ idempotencyKey: name });
  // @ts-expect-error: a call with no key
  api.count.mutate({});
  // @ts-expect-error: it claims no key
  useIdempotentMutation({ name, mutation: api.plain });
  useIdempotentMutation({ name, mutation: api.empty }).mutate({});
  useIdempotentMutation({ name, mutation: api.team }).mutate({ team: name });
  const { mutate, answer } = useIdempotentMutation({ name, mutation: api.count });
  answer?.toFixed();
  // @ts-expect-error: the procedure's own input is still checked
  mutate({ by: "one" });
}
