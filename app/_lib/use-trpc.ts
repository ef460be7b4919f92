import { useQueryClient } from "@tanstack/react-query";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { useMemo } from "react";
import type { AppRouter } from "@/server/trpc/router";
import { api } from "./client";

/** Query options for the console. The storefront writes its few by hand, and so downloads less. */
export function useTRPC() {
  const queryClient = useQueryClient();
  return useMemo(
    () => createTRPCOptionsProxy<AppRouter>({ client: api, queryClient }),
    [queryClient],
  );
}
