"use client";

import { useState } from "react";
import { Badge, OrderBadge } from "@/app/_components/badge";
import { linesOf } from "@/app/_components/line-items";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";
import { Picture } from "@/app/_components/picture";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Inputs, OrderSummary, Outputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { describeDebitWait, rulesOf } from "@/lib/payment-methods";
import { orderNumber } from "@/lib/protocol";
import { LocalTime } from "./local-time";
import { isBeingPaid, useFollowed } from "./use-followed";

type Page = Outputs["orders"]["list"];

export function OrderList({ input, initial }: { input: Inputs["orders"]["list"]; initial: Page }) {
  // A failed payment is no order, but one that was shown as pending must be seen to end.
  const [watched] = useState(() => new Set(initial.orders.filter(isBeingPaid).map((it) => it.id)));
  const { orders, nextCursor } = useFollowed<Page>({
    queryKey: ["orders", input],
    initialData: initial,
    async read(options) {
      const page = await api.orders.list.query(input, options);
      for (const { id } of page.orders.filter(isBeingPaid)) watched.add(id);
      const gone = [...watched].filter((id) => !page.orders.some((order) => order.id === id));
      const ended = gone.map((orderId) => api.orders.get.query({ orderId }, options));
      return { ...page, orders: [...(await Promise.all(ended)), ...page.orders] };
    },
    isBeingPaid: (page) => page.orders.some(isBeingPaid),
  });

  if (orders.length === 0) {
    return (
      <PageMessage icon="receipt" title="No orders yet" detail="Your receipts will be kept here.">
        <Link href="/" className="button">
          Browse the shop
        </Link>
      </PageMessage>
    );
  }
  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <h1 className="title">Your orders</h1>
      <ul className="panel divide-y divide-line overflow-hidden">
        {orders.map((order) => (
          <OrderItem key={order.id} {...order} />
        ))}
      </ul>
      {nextCursor && (
        <Link href={{ query: { cursor: nextCursor } }} className="button-quiet">
          Older orders
        </Link>
      )}
    </div>
  );
}

function OrderItem(order: OrderSummary) {
  const { id, total, refunded, currency, createdAt, parcels, unitsToShip } = order;
  const money = useMoney();
  const lines = linesOf(order);
  return (
    <li>
      <Link
        href={`/orders/${id}`}
        className="flex items-center gap-3 p-4 text-sm -outline-offset-2 hover:bg-paper/60 sm:gap-4 sm:px-6"
      >
        <Picture
          url={lines[0]?.pictureUrl ?? null}
          icon={lines[0]?.icon}
          className="w-16 rounded-lg max-sm:hidden"
        />
        <div className="min-w-0 flex-1 space-y-1">
          <p className="line-clamp-2 font-medium">{lines.map((line) => line.name).join(", ")}</p>
          <p className="text-xs text-muted sm:text-sm">
            <span className="font-mono max-sm:block">{orderNumber(id)}</span>
            <span className="max-sm:hidden"> · </span>
            <LocalTime iso={createdAt} />
          </p>
          <PaymentNote {...order} />
          {parcels.length > 0 && (
            <Badge tone="good">{unitsToShip > 0 ? "Partly shipped" : "Shipped"}</Badge>
          )}
        </div>
        <div className="space-y-1 text-right">
          <p className="font-medium tabular-nums">{money(total, currency)}</p>
          <OrderBadge {...order} />
          {refunded > 0 && refunded < total && (
            <p className="text-xs text-muted">{money(refunded, currency)} refunded</p>
          )}
        </div>
      </Link>
    </li>
  );
}

function PaymentNote({ status, method, isProcessing, needsCustomer }: OrderSummary) {
  const { flow, name, phrase } = rulesOf(method);
  if (isProcessing) return <p className="text-wait">{describeDebitWait(method)}</p>;
  if (needsCustomer) {
    const text =
      flow === "redirect" ? `We're waiting for ${name}` : "Your bank needs you to confirm";
    return <p className="text-wait">{text}</p>;
  }
  // An order that was free, or paid with credit alone, has no method.
  return status === "paid" && method && <p className="text-muted">Paid {phrase}</p>;
}
