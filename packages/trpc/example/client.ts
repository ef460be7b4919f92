// The app has this already.
import { createTRPCClient, httpBatchLink } from "@trpc/client";
import superjson from "superjson";
import type { appRouter } from "./router";

export const api = createTRPCClient<typeof appRouter>({
  links: [httpBatchLink({ url: "/trpc", transformer: superjson })],
});
