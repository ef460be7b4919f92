"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { Icon } from "@/app/_components/icon";
import { LineItems } from "@/app/_components/line-items";
import { useCart } from "@/app/_hooks/use-cart";
import type { Order } from "@/app/_lib/api";
import { formatMoney } from "@/lib/money";
import { orderNumber } from "@/lib/protocol";
import { linesOf } from "../lines-of";
import { LocalTime } from "../local-time";
import { Refunds } from "./refunds";
import { useOrder } from "./use-order";

const STATUSES = {
  paid: {
    icon: "check",
    colors: "bg-brand text-white",
    title: "Thank you for your order",
    detail: "Your payment went through. This is your receipt.",
    action: { href: "/", label: "Keep shopping" },
  },
  pending: {
    icon: "spinner",
    colors: "bg-wait-soft text-wait",
    title: "We're confirming your payment",
    detail: "There is no need to pay again. This page updates itself.",
    action: { href: "/checkout", label: "See your payment" },
  },
  canceled: {
    icon: "alert",
    colors: "bg-danger-soft text-danger",
    title: "This order was canceled",
    detail: "You have not been charged.",
    action: { href: "/cart", label: "Back to your cart" },
  },
} as const;

function summarize({ status, kind, total, refunded, shippedAt }: Order) {
  const usual = STATUSES[status];
  const action = kind === "top_up" ? { href: "/wallet", label: "Go to your wallet" } : usual.action;
  if (status !== "paid") return { ...usual, action };
  if (refunded >= total) {
    return { ...usual, action, title: "This order was refunded", detail: "This is your receipt." };
  }
  if (kind === "top_up") return { ...usual, action, title: "Your credit has been added" };
  return shippedAt ? { ...usual, title: "Your order has shipped" } : usual;
}

/** `token` is from the link in a mail, which opens the order in any browser. */
export function Receipt({ initial, token }: { initial: Order; token?: string }) {
  const order = useOrder(initial, token);
  const { icon, colors, title, detail, action } = summarize(order);
  return (
    <div className="mx-auto max-w-lg">
      <div role="status" className="flex flex-col items-center text-center">
        <span className={`mb-5 rounded-full p-3.5 ${colors}`}>
          <Icon name={icon} className="size-7" />
        </span>
        <h1 className="title">{title}</h1>
        <p className="mt-2 text-balance text-muted">{order.failureMessage ?? detail}</p>
      </div>
      {/* Paying closes the cart, which the header still counts. */}
      <CartRefresh key={order.status} />
      <section aria-label="Order details" className="panel mt-8 p-5 sm:p-6">
        <LineItems {...order} lines={linesOf(order)} />
        <Facts {...order} />
      </section>
      <Refunds {...order} />
      <div className="mt-6 grid auto-cols-fr gap-3 sm:grid-flow-col print:hidden">
        <Link href={action.href} className="button">
          {action.label}
        </Link>
        {!token && (
          <Link href="/orders" className="button-quiet">
            All your orders
          </Link>
        )}
      </div>
    </div>
  );
}

function Facts(order: Order) {
  const { status, cardAmount, creditAmount, refunded, shippedAt } = order;
  const isPaid = status === "paid";
  const amounts = Object.entries({
    "Paid by card": isPaid ? cardAmount : 0,
    "Paid with store credit": isPaid ? creditAmount : 0,
    "Store credit returned": status === "canceled" ? creditAmount : 0,
    Refunded: refunded,
  }).filter(([, amount]) => amount > 0);
  return (
    <dl className="mt-4 space-y-2 border-t border-line pt-4 text-sm">
      {amounts.map(([name, amount]) => (
        <Fact key={name} name={name}>
          {formatMoney(amount, order.currency)}
        </Fact>
      ))}
      <Fact name="Date">
        <LocalTime iso={order.createdAt} />
      </Fact>
      {shippedAt && (
        <Fact name="Shipped">
          <LocalTime iso={shippedAt} />
        </Fact>
      )}
      <Fact name="Email">{order.email}</Fact>
      <Fact name="Order number">
        <span className="font-mono">{orderNumber(order.id)}</span>
      </Fact>
    </dl>
  );
}

function CartRefresh() {
  useCart({ refetch: true });
  return null;
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div className="flex items-baseline justify-between gap-4">
      <dt className="text-muted">{name}</dt>
      <dd className="text-right wrap-anywhere">{children}</dd>
    </div>
  );
}
