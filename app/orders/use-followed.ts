import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { OrderSummary } from "@/app/_lib/api";

const PAYMENT_POLL_MS = 2_000;
/** Refunds, parcels and disputes come at any time. Polling pauses while the tab is hidden. */
const USUAL_POLL_MS = 15_000;

/** Its payment may end at any moment. A debit that is processing takes days. */
export const isBeingPaid = ({ status, isProcessing }: OrderSummary) =>
  status === "pending" && !isProcessing;

/** Keeps what the server rendered of one or more orders up to date. */
export function useFollowed<Data>(options: {
  queryKey: unknown[];
  initialData: Data;
  read(options: { signal: AbortSignal }): Promise<Data>;
  isBeingPaid(data: Data): boolean;
}): Data {
  const { queryKey, initialData, read } = options;
  // A page that did not come with the document may be from the router's cache, as after Back.
  const [mayBeStale] = useState(useHydrated());
  const { data = initialData } = useQuery({
    queryKey,
    initialData,
    // Polling waits for the request in flight, so one stalled reply would end it.
    queryFn: () => read(withTimeout()),
    refetchInterval: ({ state }) =>
      options.isBeingPaid(state.data ?? initialData) ? PAYMENT_POLL_MS : USUAL_POLL_MS,
    refetchOnMount: mayBeStale && "always",
    refetchOnWindowFocus: "always",
    // The next visit starts from what the server renders then.
    gcTime: 0,
  });
  return data;
}
