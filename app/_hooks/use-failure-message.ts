import { withTimeout } from "@payonce/trpc/attempt";
import { skipToken, useQuery } from "@tanstack/react-query";
import { api } from "@/app/_lib/client";

/** Why an order's payment failed, if it did. Give the id once the page has lost sight of that payment. */
export function useFailureMessage(orderId: string | undefined) {
  return useQuery({
    queryKey: ["ended-order", orderId],
    queryFn: orderId ? () => api.orders.get.query({ orderId }, withTimeout()) : skipToken,
    gcTime: 0,
  }).data?.failureMessage;
}
