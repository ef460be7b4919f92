import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";
import { useOnline } from "@/app/_hooks/use-browser";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { describeDebitWait } from "@/lib/payment-methods";
import { forgetDraft } from "./draft-store";
import type { CheckoutState } from "./use-checkout";

/** The checkout of a cart that has been paid for, here or in another tab. */
export function Paid({ orderId, checkout }: { orderId: string; checkout: CheckoutState }) {
  const router = useRouter();
  const money = useMoney();
  const isOnline = useOnline();
  const { data: order } = useQuery({
    queryKey: ["paid-order", orderId],
    queryFn: () => api.orders.get.query({ orderId }, withTimeout()),
    gcTime: 0,
    retry: true,
  });
  const hasOtherDetails = checkout.hasOtherDetails(orderId, order);
  const receipt = `/orders/${orderId}`;
  const { answer } = checkout.attempt;
  const { payment } = checkout.cart;
  // The cart's is the later news: a debit may have arrived since the answer.
  const isSettled = payment?.orderId === orderId && payment.status === "succeeded";
  const known = answer ?? payment;
  const wait = !isSettled && known?.status === "processing" && describeDebitWait(known.method);

  // A navigation that fails ends on the browser's error page. `navigator.onLine` can be wrong, so
  // the order's arrival is the proof that the shop can be reached.
  const leaves = answer !== null && order && isOnline && !hasOtherDetails;
  useEffect(() => {
    // Replaced, so that Back from the receipt does not return to the checkout.
    if (leaves) router.replace(receipt);
  }, [leaves, receipt, router]);
  useEffect(forgetDraft, []);

  const action = isOnline ? (
    <Link href={receipt} className="button">
      {wait ? "View your order" : "View your receipt"}
    </Link>
  ) : (
    <p className="text-sm font-medium">
      You're offline. Your {wait ? "order" : "receipt"} will be here when you're back.
    </p>
  );
  return hasOtherDetails ? (
    <PageMessage
      icon="alert"
      title={`Already ${wait ? "ordered" : "paid"} in another tab, with other details`}
      detail={`${order ? describeOrder(order, money) : ""} What you entered here was not used, and there is nothing more to pay.`}
    >
      {action}
    </PageMessage>
  ) : (
    <PageMessage
      icon="check"
      title={wait ? "Your order is accepted" : "Your payment went through"}
      detail={wait ? `${wait} There is no need to pay again.` : "There is nothing left to pay."}
    >
      {action}
    </PageMessage>
  );
}

function describeOrder(order: Order, money: ReturnType<typeof useMoney>): string {
  const { total, currency, address, email } = order;
  const delivery = address?.line1 ? ` and goes to ${address.line1}, ${address.city}` : "";
  return `That order came to ${money(total, currency)}${delivery}. Its receipt is for ${email}.`;
}
