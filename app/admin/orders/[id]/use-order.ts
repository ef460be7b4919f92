import type { Standing } from "@payonce/trpc/attempt";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { api, asAccount } from "@/app/_lib/client";
import { ORDER_QUERY } from "../../_components/actions";
import type { OrderDetails } from "../../_lib/types";

/** Colleagues, Stripe and the mail sender all change an order while it is on screen. */
const REFRESH_MS = 5_000;

export function useOrder(initial: OrderDetails, staffEmail: string) {
  const orderId = initial.order.id;
  const queryClient = useQueryClient();
  const queryKey = [ORDER_QUERY, orderId];
  const { data: details, refetch } = useQuery({
    queryKey,
    queryFn: () => api.admin.order.query({ orderId }),
    initialData: initial,
    refetchInterval: REFRESH_MS,
    refetchOnMount: false,
    // The next visit starts from what the server renders then.
    gcTime: 0,
  });

  return {
    details,
    refresh: refetch,
    /** Keys belong to a login, so whoever signs in next in this tab must not inherit an attempt. */
    attemptName: (action: string) => `${action}:${orderId}:${staffEmail}`,
    asStaff: (signal: AbortSignal) => asAccount(staffEmail, signal),
    /** For the page's keyed mutations. A colleague's attempt is shown, and never adopted. */
    async lookUp(signal: AbortSignal): Promise<Standing> {
      const latest = await api.admin.order.query({ orderId }, { signal });
      queryClient.setQueryData(queryKey, latest);
      return { subject: orderId, liveKey: null };
    },
  };
}

export type LiveOrder = ReturnType<typeof useOrder>;
