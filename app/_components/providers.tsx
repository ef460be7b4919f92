"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { InitialCart } from "@/app/_hooks/use-cart";
import { api, type Cart, TRPCProvider } from "@/app/_lib/api";

export function Providers({ cart, children }: { cart: Cart; children: ReactNode }) {
  const [queryClient] = useState(() => new QueryClient());
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={api} queryClient={queryClient}>
        <InitialCart value={cart}>{children}</InitialCart>
      </TRPCProvider>
    </QueryClientProvider>
  );
}
