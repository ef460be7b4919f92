"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { EmptyCart } from "@/app/_components/empty-cart";
import { LineItems } from "@/app/_components/line-items";
import { Notice } from "@/app/_components/notice";
import { PageMessage } from "@/app/_components/page-message";
import type { CardFormConfig } from "@/server/config";
import { CheckoutForm } from "./checkout-form";
import { contentsOf, type Purchase } from "./repeat-purchase";
import { useCheckout } from "./use-checkout";

interface Props {
  cardForm: CardFormConfig;
  purchases: Purchase[];
  /** The account's. A guest has no email and a null balance. */
  email?: string;
  balance: number | null;
}

export function Checkout(props: Props) {
  const checkout = useCheckout(props.balance);
  const { cart, attempt } = checkout;
  const router = useRouter();

  const justPaid = attempt.answer?.orderId;
  useEffect(() => {
    // Replaced, so that Back from the receipt does not return to the checkout.
    if (justPaid) router.replace(`/orders/${justPaid}`);
  }, [justPaid, router]);

  const statusAlone = (
    <div className="mx-auto max-w-md">
      <h1 className="title">Checkout</h1>
      <AttemptStatus {...attempt} />
    </div>
  );
  // The cart, paid or not, is then another customer's, and says nothing about this attempt.
  if (attempt.phase === "signed-out") return statusAlone;

  const paidOrderId = justPaid ?? (cart.payment?.status === "succeeded" && cart.payment.orderId);
  if (paidOrderId) {
    return (
      <PageMessage
        icon="check"
        title="Your payment went through"
        detail="There is nothing left to pay."
      >
        <Link href={`/orders/${paidOrderId}`} className="button">
          View your receipt
        </Link>
      </PageMessage>
    );
  }
  if (cart.lines.length === 0) return attempt.isBusy ? statusAlone : <EmptyCart />;

  const contents = contentsOf(cart.lines);
  const repeated = props.purchases.find((purchase) => purchase.contents === contents);
  return (
    <div className="space-y-6">
      <h1 className="title">Checkout</h1>
      {attempt.earlierAnswer && (
        <Notice tone="good" title="Your earlier payment went through">
          This is a new order.{" "}
          <Link href={`/orders/${attempt.earlierAnswer.orderId}`} className="link">
            View the earlier receipt
          </Link>
        </Notice>
      )}
      <div className="grid items-start gap-5 md:grid-cols-[minmax(0,7fr)_minmax(0,5fr)]">
        <section aria-labelledby="summary" className="panel p-5 sm:p-6 md:order-last">
          <div className="mb-5 flex items-baseline justify-between">
            <h2 id="summary" className="font-semibold">
              Your order
            </h2>
            <Link href="/cart" className="link text-sm">
              Edit
            </Link>
          </div>
          <LineItems {...cart} />
        </section>
        <CheckoutForm
          {...checkout}
          email={props.email}
          cardForm={props.cardForm}
          repeatedOrderId={repeated?.orderId}
        />
      </div>
    </div>
  );
}
