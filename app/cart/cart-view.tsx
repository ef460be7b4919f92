"use client";

import { Link } from "@/app/_components/link";
import { EmptyCart, PageMessage } from "@/app/_components/page-message";
import { useCart, useCartRefresh } from "@/app/_hooks/use-cart";
import { useMoney } from "@/app/_hooks/use-shop";
import { CartLine } from "./cart-line";
import { PaymentNotice, useFollowedPayment } from "./cart-payment";

export function CartView() {
  useCartRefresh();
  const { lines, total, currency, payment } = useCart();
  const money = useMoney();
  const { receiptPath, failureMessage } = useFollowedPayment();
  if (receiptPath)
    return (
      <PageMessage
        icon="check"
        title="Your payment went through"
        detail="We're opening your receipt."
      >
        <Link href={receiptPath} className="button">
          View your receipt
        </Link>
      </PageMessage>
    );
  if (lines.length === 0) return <EmptyCart />;
  const isFrozen = payment?.status === "pending";

  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <h1 className="title">Your cart</h1>
      <PaymentNotice payment={payment} failureMessage={failureMessage} />
      <div className="panel px-4 sm:px-6">
        <ul className="divide-y divide-line">
          {lines.map((line) => (
            <CartLine key={line.productId} line={line} currency={currency} isFrozen={isFrozen} />
          ))}
        </ul>
        <div className="border-t border-line py-5">
          <p role="status" className="flex justify-between font-semibold">
            <span>Subtotal</span>
            <span className="tabular-nums">{money(total, currency)}</span>
          </p>
          <p className="mt-1 text-sm text-muted">
            Any shipping, tax and discount are worked out at the checkout.
          </p>
        </div>
      </div>
      <div className="flex flex-col gap-3 sm:flex-row-reverse sm:justify-between">
        <Link href="/checkout" className="button sm:px-10">
          {isFrozen ? "See your payment" : "Check out"}
        </Link>
        <Link href="/" className="button-quiet">
          Keep shopping
        </Link>
      </div>
    </div>
  );
}
