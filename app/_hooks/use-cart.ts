import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, use } from "react";
import { api, type Cart, useTRPC } from "@/app/_lib/api";
import { DEFAULT_TIMINGS } from "@/lib/attempt/retry-policy";

/** The cart as the server rendered it. */
export const InitialCart = createContext<Cart | null>(null);

/** Pass `refetch` on a page that shows the cart: the router may have taken it from its cache. */
export function useCart({ refetch = false } = {}): Cart {
  const initialData = use(InitialCart);
  if (!initialData) throw new Error("useCart needs <Providers>");
  const options = useTRPC().cart.get.queryOptions();
  return useQuery({ ...options, initialData, refetchOnMount: refetch }).data;
}

/** Returns a function that shows a cart which the server has just sent. */
export function useShowCart() {
  const queryClient = useQueryClient();
  const queryKey = useTRPC().cart.get.queryKey();
  return async (cart: Cart) => {
    // A fetch that began earlier would otherwise put the older cart back.
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData(queryKey, cart);
  };
}

/** Sets a line's quantity, where 0 removes it. Setting is safe to repeat, so it needs no key. */
export function useSetQuantity(productId: string) {
  const queryClient = useQueryClient();
  const cartFilter = useTRPC().cart.get.queryFilter();
  return useMutation({
    // One at a time: two first requests would each start a guest, and only one cookie survives.
    scope: { id: "cart" },
    // Offline, fail where the customer can see it instead of pausing.
    networkMode: "always",
    mutationFn(quantity: number) {
      const options = { signal: AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs) };
      return quantity === 0
        ? api.cart.removeItem.mutate({ productId }, options)
        : api.cart.setItem.mutate({ productId, quantity }, options);
    },
    onSuccess: useShowCart(),
    onError: () => void queryClient.invalidateQueries(cartFilter),
  });
}
