"use client";

import type { ReactNode } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { EmptyCart } from "@/app/_components/page-message";
import type { Countries } from "@/app/_lib/api";
import { ExpressAtCheckout } from "@/app/express/at-checkout";
import type { CardFormConfig } from "@/server/runtime/config";
import { CheckoutForm } from "./checkout-form";
import { Paid } from "./paid";
import { Summary } from "./summary";
import { type CheckoutStart, useCheckout } from "./use-checkout";
import { useEarlyReceipt } from "./use-early-receipt";

interface Props extends CheckoutStart {
  cardForm: CardFormConfig;
  countries?: Countries;
  /** Shown above the button that pays. */
  note?: ReactNode;
}

export function Checkout(props: Props) {
  const checkout = useCheckout(props);
  const showsReceipt = useEarlyReceipt(checkout);
  const { cart, attempt } = checkout;
  const paidOrderId =
    attempt.answer?.orderId ?? (cart.payment?.status !== "pending" && cart.payment?.orderId);

  const statusAlone = (
    <div className="mx-auto max-w-md">
      <h1 className="title">Checkout</h1>
      <AttemptStatus {...attempt} />
    </div>
  );
  // The cart, paid or not, is then another customer's, and says nothing about this attempt.
  if (attempt.phase === "signed-out") return statusAlone;

  if (showsReceipt) return null;
  if (paidOrderId) return <Paid orderId={paidOrderId} checkout={checkout} />;
  if (cart.lines.length === 0) return attempt.isBusy ? statusAlone : <EmptyCart />;

  return (
    <div className="space-y-6">
      <h1 className="title">Checkout</h1>
      {attempt.earlierAnswer && (
        <Notice
          tone="good"
          title={
            attempt.earlierAnswer.status === "processing"
              ? "Your earlier order is accepted"
              : "Your earlier payment went through"
          }
        >
          This is a new order.{" "}
          <Link href={`/orders/${attempt.earlierAnswer.orderId}`} className="link">
            {attempt.earlierAnswer.status === "processing"
              ? "View the earlier order"
              : "View the earlier receipt"}
          </Link>
        </Notice>
      )}
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-[minmax(0,7fr)_minmax(0,5fr)]">
        <Summary {...checkout} />
        <div>
          <ExpressAtCheckout checkout={checkout} settings={props.cardForm} />
          <CheckoutForm
            checkout={checkout}
            cardForm={props.cardForm}
            countries={props.countries}
            note={props.note}
          />
        </div>
      </div>
    </div>
  );
}
