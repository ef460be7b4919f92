import { withTimeout } from "@payonce/trpc/attempt";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { Cart } from "@/app/_lib/api";
import { api, inOneTab } from "@/app/_lib/client";
import { CART_QUERY, useShowCart } from "./use-cart";

// Apart from use-cart.ts, which every page downloads.

/** Sets a line's quantity, where 0 removes it. Setting is safe to repeat, so it needs no key. */
export function useSetQuantity(productId: string) {
  const queryClient = useQueryClient();
  return useMutation({
    // One at a time: two first requests would each start a guest, and only one cookie survives.
    scope: { id: "cart" },
    // Offline, fail where the customer can see it instead of pausing.
    networkMode: "always",
    mutationFn(quantity: number) {
      const options = withTimeout();
      if (quantity === 0) return api.cart.removeItem.mutate({ productId }, options);
      const setItem = () => api.cart.setItem.mutate({ productId, quantity }, options);
      const hasCart = queryClient.getQueryData<Cart>(CART_QUERY)?.id;
      return hasCart ? setItem() : inOneTab(options.signal, setItem);
    },
    onSuccess: useShowCart(),
    onError: () => void queryClient.invalidateQueries({ queryKey: CART_QUERY }),
  });
}
