// The app has this already.
import { initTRPC } from "@trpc/server";
import superjson from "superjson";

export interface Context {
  userId: string | undefined;
}

export const t = initTRPC.context<Context>().create({ transformer: superjson });
