"use client";

import Link from "next/link";
import { OrderBadge } from "@/app/_components/badge";
import { useMoney } from "@/app/_hooks/use-shop";
import { LocalTime } from "@/app/orders/local-time";
import { orderNumber } from "@/lib/protocol";
import type { ListedOrder } from "../_lib/types";
import { methodSuffix } from "../_lib/words";

export function OrderLink({ id }: { id: string }) {
  return (
    <Link href={`/admin/orders/${id}`} prefetch={false} className="link whitespace-nowrap">
      Order {orderNumber(id)}
    </Link>
  );
}

export function OrderList({ orders }: { orders: ListedOrder[] }) {
  const money = useMoney();
  return (
    <ul className="-mx-2 -my-2 divide-y divide-line">
      {orders.map((order) => (
        <li key={order.id}>
          <Link
            href={`/admin/orders/${order.id}`}
            prefetch={false}
            className="flex items-center gap-4 px-2 py-3 -outline-offset-2 hover:bg-paper"
          >
            <div className="min-w-0 flex-1 space-y-1">
              <p className="truncate font-medium">{order.email}</p>
              <p className="text-xs text-muted">
                {order.kind === "top_up" ? "Top-up" : "Order"} {orderNumber(order.id)} ·{" "}
                <LocalTime iso={order.createdAt} />
                {methodSuffix(order.method)}
              </p>
            </div>
            <div className="shrink-0 space-y-1 text-right">
              <p className="font-medium tabular-nums">{money(order.total, order.currency)}</p>
              <OrderBadge {...order} />
            </div>
          </Link>
        </li>
      ))}
    </ul>
  );
}
