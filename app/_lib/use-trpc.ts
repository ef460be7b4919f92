import { useQueryClient } from "@tanstack/react-query";
import { createTRPCClient, httpLink } from "@trpc/client";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { useMemo } from "react";
import type { AppRouter } from "@/server/trpc/router";
import { TRPC_PATH } from "./client";

const client = createTRPCClient<AppRouter>({ links: [httpLink({ url: TRPC_PATH })] });

/** Query options for the console. The storefront writes its few by hand, and so downloads less. */
export function useTRPC() {
  const queryClient = useQueryClient();
  return useMemo(() => createTRPCOptionsProxy<AppRouter>({ client, queryClient }), [queryClient]);
}
