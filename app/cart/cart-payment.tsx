import { createTabStore, withTimeout } from "@payonce/trpc/attempt";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { CHECKOUT_ATTEMPT, useCart, useCartPolling } from "@/app/_hooks/use-cart";
import type { Cart } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";

/** Follows the cart's payment to its end, and leads to the receipt if it succeeds. */
export function useFollowedPayment() {
  const { payment } = useCart();
  const router = useRouter();
  // The payment may start after this page has read the cart, or end before it does.
  const [hasSent, setHasSent] = useState(false);
  useEffect(() => setHasSent(createTabStore(CHECKOUT_ATTEMPT).load()?.input !== undefined), []);
  const [orderId, setOrderId] = useState<string>();
  if (payment?.status === "pending" && payment.orderId !== orderId) setOrderId(payment.orderId);
  useCartPolling(hasSent && !orderId);

  // The checkout settles this tab's own attempt on the way, and says if its details were not used.
  const isPaid = payment?.status === "succeeded" && (hasSent || payment.orderId === orderId);
  const receiptPath = isPaid && (hasSent ? "/checkout" : `/orders/${payment.orderId}`);
  useEffect(() => {
    if (receiptPath) router.replace(receiptPath);
  }, [receiptPath, router]);

  // A cart also loses its payment when it is paid and replaced, so only the order can say "failed".
  const { data: ended } = useQuery({
    queryKey: ["ended-order", orderId],
    queryFn:
      orderId && !payment ? () => api.orders.get.query({ orderId }, withTimeout()) : skipToken,
    gcTime: 0,
  });
  return { receiptPath, failureMessage: ended?.failureMessage };
}

interface Props {
  payment: Cart["payment"];
  /** Why the payment that this page was following failed. */
  failureMessage: string | null | undefined;
}

/** How the cart's payment stands. The live region stays mounted, or screen readers would miss its text. */
export function PaymentNotice({ payment, failureMessage }: Props) {
  return (
    <div aria-live="polite" className="empty:m-0">
      {payment?.needsCustomer && (
        <Notice tone="problem" title="Your bank needs you to confirm">
          Your payment is waiting for you, and your cart can't change meanwhile.{" "}
          <Link href="/checkout" className="link">
            Confirm or cancel it
          </Link>
        </Notice>
      )}
      {payment && !payment.needsCustomer && (
        <Notice tone="waiting" title="We're confirming your payment">
          Your cart can't change until that payment has finished or you cancel it.
        </Notice>
      )}
      {!payment && failureMessage && (
        <Notice tone="problem" title="Your payment didn't go through">
          {failureMessage}
        </Notice>
      )}
    </div>
  );
}
