"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { Icon } from "@/app/_components/icon";
import { LineItems } from "@/app/_components/line-items";
import { useCart } from "@/app/_hooks/use-cart";
import { api, type Order, useTRPC } from "@/app/_lib/api";
import { DEFAULT_TIMINGS } from "@/lib/attempt/retry-policy";
import { formatMoney } from "@/lib/money";
import { LocalTime } from "../local-time";

const POLL_INTERVAL_MS = 2000;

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

export function Receipt({ initial }: { initial: Order }) {
  const order = useOrder(initial);
  const { icon, colors, title, detail, action } = STATUSES[order.status];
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
        <LineItems {...order} />
        <dl className="mt-4 space-y-2 border-t border-line pt-4 text-sm">
          {order.refunded > 0 && (
            <Fact name="Refunded">{formatMoney(order.refunded, order.currency)}</Fact>
          )}
          <Fact name="Date">
            <LocalTime iso={order.createdAt} />
          </Fact>
          <Fact name="Email">{order.email}</Fact>
          <Fact name="Order">
            <span className="font-mono text-xs">{order.id}</span>
          </Fact>
        </dl>
      </section>
      <div className="mt-6 grid gap-3 sm:grid-cols-2 print:hidden">
        <Link href={action.href} className="button">
          {action.label}
        </Link>
        <Link href="/orders" className="button-quiet">
          All your orders
        </Link>
      </div>
    </div>
  );
}

function useOrder(initialData: Order): Order {
  const input = { orderId: initialData.id };
  const { data } = useQuery({
    queryKey: useTRPC().orders.get.queryKey(input),
    // Polling waits for the request in flight, so one stalled reply would end it.
    queryFn: () =>
      api.orders.get.query(input, { signal: AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs) }),
    initialData,
    enabled: initialData.status === "pending",
    refetchInterval: (query) => query.state.data?.status === "pending" && POLL_INTERVAL_MS,
  });
  // The cache may remember this order from when it was pending.
  return initialData.status === "pending" ? data : initialData;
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
