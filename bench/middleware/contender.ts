import { initTRPC } from "@trpc/server";
import { z } from "zod";
import type { Database } from "@/server/db/client";

export const input = z.object({ amount: z.int(), note: z.string() });
export const output = z.object({ id: z.int(), amount: z.int() });

export interface Call {
  customerId: string;
  input: z.infer<typeof input> & { idempotencyKey: string };
}

export type Receipt = z.infer<typeof output>;

/** The same for every contender: whatever comes before the transaction, and what it writes. */
export interface Handler {
  before?(): Promise<unknown>;
  write(tx: Database, call: Call): Promise<Receipt>;
}

export interface Contender {
  /** Runs the handler in one durable transaction, unless this key already has a receipt. */
  send(call: Call, handler: Handler): Promise<Receipt>;
  close?(): Promise<unknown>;
}

export interface Servers {
  databaseUrl: string;
  redisUrl?: string;
}

/** `db` is a pool of 10 of its own, as Drizzle's guide sets it up on postgres.js. */
export type Open = (db: Database, servers: Servers) => Promise<Contender>;

/** Every contender is a tRPC mutation with the same parsers, and is called with no HTTP. */
export const t = initTRPC.context<{ customerId: string; handler: Handler }>().create();

export function inMutation(open: Open): Open {
  return async (db, servers) => {
    const { send, close } = await open(db, servers);
    const spend = t.procedure
      .input(input.extend({ idempotencyKey: z.string().regex(/^[\w:.-]{1,255}$/) }))
      .output(output)
      .mutation(({ ctx, input }) => send({ customerId: ctx.customerId, input }, ctx.handler));
    const createCaller = t.createCallerFactory(t.router({ spend }));
    return {
      send: ({ customerId, input }, handler) => createCaller({ customerId, handler }).spend(input),
      close,
    };
  };
}

export async function runHandler(db: Database, call: Call, handler: Handler): Promise<Receipt> {
  await handler.before?.();
  return db.transaction((tx) => handler.write(tx, call));
}

export const openBare: Open = async (db) => ({
  send: (call, handler) => runHandler(db, call, handler),
});
