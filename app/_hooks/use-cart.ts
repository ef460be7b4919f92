import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, use, useEffect, useState } from "react";
import type { Cart } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { useHydrated } from "./use-browser";

export const CartContext = createContext<Cart | null>(null);

/** The name of the attempt to pay for the cart. */
export const CHECKOUT_ATTEMPT = "checkout";

export const CART_QUERY = ["cart"];

const queryKey = CART_QUERY;
const queryFn = () => api.cart.get.query(undefined, withTimeout());

const PAYMENT_POLL_MS = 2000;

export function useCartQuery(initialData: Cart): Cart {
  return useQuery({ queryKey, queryFn, initialData, refetchOnMount: false }).data;
}

export function useCart(): Cart {
  const cart = use(CartContext);
  if (!cart) throw new Error("useCart needs <Providers>");
  return cart;
}

/** For a page that shows the cart. One that came with the document has the server's latest already. */
export function useCartRefresh(): void {
  const queryClient = useQueryClient();
  const [isMountedLater] = useState(useHydrated());
  useEffect(() => {
    if (isMountedLater) void queryClient.invalidateQueries({ queryKey });
  }, [isMountedLater, queryClient]);
}

/**
 * For a page that shows the cart's payment or its stock, which change without the customer.
 * `expectsPayment` is for a request to pay that may not have reached the server yet.
 */
export function useCartPolling(expectsPayment = false): void {
  const { payment, lines } = useCart();
  const isPaying = payment ? payment.status === "pending" : expectsPayment;
  const refetchInterval = isPaying
    ? PAYMENT_POLL_MS
    : lines.some(describeShortage) && SHORTAGE_POLL_MS;
  useQuery({ queryKey, queryFn, refetchOnMount: false, refetchInterval });
}

/** Returns a function that shows a cart which the server has just sent. */
export function useShowCart() {
  const queryClient = useQueryClient();
  return async (cart: Cart) => {
    // A fetch that began earlier would otherwise put the older cart back.
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData(queryKey, cart);
  };
}

/** Units that a payment holds come back if it fails, so a page that shows a shortage asks again. */
export const SHORTAGE_POLL_MS = 3000;

/** Why a line cannot be bought as it stands, if it cannot. */
export function describeShortage({
  isArchived,
  stock,
  quantity,
}: Pick<Cart["lines"][number], "isArchived" | "stock" | "quantity">): string | null {
  if (isArchived) return "No longer sold.";
  if (stock === null || quantity <= stock) return null;
  return stock > 0 ? `Only ${stock} left.` : "Sold out.";
}
