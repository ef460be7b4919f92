"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { InitialCart } from "@/app/_hooks/use-cart";
import { ShopContext } from "@/app/_hooks/use-shop";
import { api, type Cart, type Shop, TRPCProvider } from "@/app/_lib/api";
import { ServerWording } from "./server-wording";

interface Props {
  shop: Shop;
  cart: Cart;
  children: ReactNode;
}

export function Providers({ shop, cart, children }: Props) {
  const [queryClient] = useState(() => new QueryClient());
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={api} queryClient={queryClient}>
        <ShopContext value={shop}>
          <InitialCart value={cart}>
            <ServerWording>{children}</ServerWording>
          </InitialCart>
        </ShopContext>
      </TRPCProvider>
    </QueryClientProvider>
  );
}
