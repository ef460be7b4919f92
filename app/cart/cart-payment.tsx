import { type Attempt, createTabStore } from "@payonce/trpc/attempt";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { CHECKOUT_ATTEMPT, useCartPolling } from "@/app/_hooks/use-cart";
import { useFailureMessage } from "@/app/_hooks/use-failure-message";
import type { Cart } from "@/app/_lib/api";
import { rulesOf } from "@/lib/payment-methods";

/** Follows a payment that began on another page to its end, and leads to its order if that is placed. */
export function useFollowedPayment(payment: Cart["payment"]) {
  const router = useRouter();
  // The payment may start after this page has read the cart, or end before it does.
  const [stored, setStored] = useState<Attempt<unknown> | null>();
  useEffect(() => setStored(createTabStore(CHECKOUT_ATTEMPT).load()), []);
  const hasSent = stored?.input !== undefined;
  const [orderId, setOrderId] = useState<string>();
  if (payment?.status === "pending" && payment.orderId !== orderId) setOrderId(payment.orderId);
  useCartPolling(hasSent && !orderId);

  // The checkout settles this tab's own attempt on the way, and says if its details were not used.
  const isClosed = payment && payment.status !== "pending";
  const isOrdered = isClosed && (hasSent || payment.orderId === orderId);
  const receiptPath = isOrdered && (hasSent ? "/checkout" : `/orders/${payment.orderId}`);
  useEffect(() => {
    if (receiptPath) router.replace(receiptPath);
  }, [receiptPath, router]);

  // A cart also loses its payment when it is paid and replaced, so only the order can say "failed".
  const failureMessage = useFailureMessage(payment ? undefined : orderId);
  // A wallet would take the stored attempt's place, and its key would be lost.
  const isTabFree = stored !== undefined && !hasSent && !stored?.adopted;
  return { receiptPath, hasSent, isTabFree, failureMessage };
}

interface Props {
  payment: Cart["payment"];
  /** Why the payment that this page was following failed. */
  failureMessage: string | null | undefined;
  /** This tab has sent a payment, and has not had its answer. */
  hasSent: boolean;
}

/** How the cart's payment stands. The live region stays mounted, or screen readers would miss its text. */
export function PaymentNotice({ payment, failureMessage, hasSent }: Props) {
  const { flow, phrase } = rulesOf(payment?.method);
  const request =
    flow === "redirect" ? `Finish paying ${phrase}` : "Your bank needs you to confirm";
  return (
    <div aria-live="polite" className="empty:m-0">
      {payment?.needsCustomer && (
        <Notice tone="problem" title={request}>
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
      {!payment && !failureMessage && hasSent && (
        <Notice tone="waiting" title="Your last payment has had no answer yet">
          <Link href="/checkout" className="link">
            See how it stands
          </Link>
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
