import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import type { Quote } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { contentsOf, type Purchase, recentPurchases } from "./repeat-purchase";
import type { FirstQuote } from "./use-quote";

/**
 * The recent order, if any, that held the same things. A purchase closes its cart, so the orders are
 * read again whenever the cart is another than the one that the page was rendered with.
 */
export function useRepeatedOrder(
  cartId: string | null,
  { lines }: Quote,
  first: { quote: FirstQuote; purchases: Purchase[] },
) {
  const { data } = useQuery({
    queryKey: ["purchases", cartId],
    queryFn: async () =>
      recentPurchases((await api.orders.list.query({}, withTimeout())).orders, Date.now()),
    enabled: cartId !== null,
    initialData: cartId === first.quote?.cartId ? first.purchases : undefined,
    gcTime: 0,
    refetchOnMount: false,
    retry: true,
  });
  return {
    repeatedOrderId: data?.find((it) => it.contents === contentsOf(lines))?.orderId,
    knowsPurchases: data !== undefined,
  };
}
