import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import type { Cart } from "@/app/_lib/api";

interface Props {
  payment: Cart["payment"];
  /** Why the payment that this page was following failed. */
  failureMessage: string | null | undefined;
}

/** How the cart's payment stands. The live region is always there, or it would not be read. */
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
