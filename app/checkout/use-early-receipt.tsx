import { use, useEffect, useLayoutEffect, useState } from "react";
import { useOnline } from "@/app/_hooks/use-browser";
import { ShowReceipt } from "@/app/orders/receipt-stage";
import { forgetDraft } from "./draft-store";
import type { CheckoutState } from "./use-checkout";

const loadReceipt = () => import("@/app/orders/early-receipt");

/**
 * Shows the receipt as the answer arrives, if the order is the one on this page. Returns whether it
 * does. Otherwise, as after a reload or in a tab that joined the payment, `Paid` fetches the order.
 */
export function useEarlyReceipt({ attempt, pricing: { quote }, compared }: CheckoutState): boolean {
  const { answer, isBusy } = attempt;
  const show = use(ShowReceipt);
  const isOnline = useOnline();
  const [code, setCode] = useState<Awaited<ReturnType<typeof loadReceipt>>>();
  useEffect(() => {
    // It comes while Stripe is at work, and nothing waits for it.
    if (isBusy) loadReceipt().then(setCode, () => {});
  }, [isBusy]);

  const isOwnOrder =
    answer &&
    answer.status !== "failed" &&
    compared?.orderId === answer.orderId &&
    !compared.hasOtherDetails &&
    compared.request.expectedDigest === quote.digest;
  const isReady = isOwnOrder && isOnline && code;
  useLayoutEffect(() => {
    if (!isReady) return;
    const path = `/orders/${answer.orderId}`;
    const sale = { answer, quote, request: compared.request };
    forgetDraft();
    show({ path, receipt: <code.EarlyReceipt path={path} {...sale} /> });
  });
  return Boolean(isReady);
}
