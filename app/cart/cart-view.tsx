"use client";

import { useState } from "react";
import { Link } from "@/app/_components/link";
import { EmptyCart, PageMessage } from "@/app/_components/page-message";
import { useCart, useCartRefresh } from "@/app/_hooks/use-cart";
import { useMoney, useShop } from "@/app/_hooks/use-shop";
import type { Cart } from "@/app/_lib/api";
import { describeDebitWait, walletsOf } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";
import { CartExpress } from "./cart-express";
import { CartLine } from "./cart-line";
import { PaymentNotice, useFollowedPayment } from "./cart-payment";

export function CartView({ cardForm }: { cardForm: CardFormConfig }) {
  useCartRefresh();
  const latest = useCart();
  // Kept while a wallet pays from this page, whose runner must stay mounted when the cart closes.
  const [beingPaid, setBeingPaid] = useState<Cart | null>(null);
  const cart = beingPaid ?? latest;
  const { lines, total, currency, payment } = cart;
  const { takesWallets } = walletsOf(useShop().paymentMethods);
  const money = useMoney();
  const { receiptPath, isTabFree, ...followed } = useFollowedPayment(payment);
  if (receiptPath) {
    const wait = payment?.status === "processing" && describeDebitWait(payment.method);
    return (
      <PageMessage
        icon="check"
        title={wait ? "Your order is accepted" : "Your payment went through"}
        detail={wait || "We're opening your receipt."}
      >
        <Link href={receiptPath} className="button">
          {wait ? "View your order" : "View your receipt"}
        </Link>
      </PageMessage>
    );
  }
  if (lines.length === 0) return <EmptyCart />;
  const isFrozen = payment?.status === "pending" || beingPaid !== null;

  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <h1 className="title">Your cart</h1>
      <PaymentNotice payment={payment} {...followed} />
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
      <div>
        {takesWallets && isTabFree && !payment && (
          <CartExpress
            cart={cart}
            settings={cardForm}
            onPaying={(isPaying) => setBeingPaid(isPaying ? cart : null)}
          />
        )}
        <div className="flex flex-col gap-3 sm:flex-row-reverse sm:justify-between">
          <Link href="/checkout" className="button sm:px-10">
            {isFrozen ? "See your payment" : "Check out"}
          </Link>
          <Link href="/" className="button-quiet">
            Keep shopping
          </Link>
        </div>
      </div>
    </div>
  );
}
