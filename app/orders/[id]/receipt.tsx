"use client";

import { Breakdown, Fact } from "@/app/_components/breakdown";
import { Icon } from "@/app/_components/icon";
import { LineItems, linesOf } from "@/app/_components/line-items";
import { Link } from "@/app/_components/link";
import { useCartRefresh } from "@/app/_hooks/use-cart";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { rulesOf } from "@/lib/payment-methods";
import { orderNumber } from "@/lib/protocol";
import { LocalTime } from "../local-time";
import { isBeingPaid, useFollowed } from "../use-followed";
import { OrderAgain } from "./order-again";
import { Delivery, Downloads, Refunds } from "./receipt-sections";
import { summarize } from "./summarize";

function withNotes(order: Order) {
  return linesOf(order).map((line, index) => {
    const { calledOff = 0, returned = 0 } = (order.status === "paid" && order.lines[index]) || {};
    const notes = [calledOff && `${calledOff} canceled`, returned && `${returned} returned`];
    const note = notes.filter(Boolean).join(", ");
    return { ...line, note: note && <p className="text-muted">{note}</p> };
  });
}

interface Props {
  initial: Order;
  /** From the link in a mail, which opens the order in any browser. */
  token?: string;
  /** Called each time that the server has sent the order. */
  onRead?(): void;
}

export function Receipt({ initial, token, onRead }: Props) {
  const input = { orderId: initial.id, token };
  const order = useFollowed<Order>({
    queryKey: ["receipt", input],
    initialData: initial,
    async read(options) {
      const latest = await api.orders.get.query(input, options);
      onRead?.();
      return latest;
    },
    isBeingPaid,
  });
  const { icon, colors, title, detail, action } = summarize(order);
  return (
    <div className="mx-auto max-w-lg">
      <div role="status" className="mb-8 flex flex-col items-center text-center">
        <span className={`mb-5 rounded-full p-3.5 ${colors}`}>
          <Icon name={icon} className="size-7" />
        </span>
        <h1 className="title">{title}</h1>
        <p className="mt-2 text-balance text-muted">{detail}</p>
      </div>
      {/* Paying closes the cart, which the header still counts. */}
      <CartRefresh key={`${order.status} ${order.isProcessing}`} />
      <Downloads {...order} />
      <section aria-label="Order details" className="panel mt-4 p-5 sm:p-6">
        <LineItems lines={withNotes(order)} currency={order.currency} />
        <Breakdown {...order} />
        <Facts {...order} />
      </section>
      <Delivery {...order} />
      <Refunds {...order} />
      <div className="mt-6 grid auto-cols-fr items-start gap-3 sm:grid-flow-col print:hidden">
        {action.href ? (
          <Link href={action.href} className="button">
            {action.label}
          </Link>
        ) : (
          <OrderAgain {...input} label={action.label} />
        )}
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
  const { status, isProcessing, cardAmount, creditAmount, refunded } = order;
  const { phrase } = rulesOf(order.method);
  const money = useMoney();
  const isPaid = status === "paid";
  const amounts = Object.entries({
    [`Paid ${phrase}`]: isPaid ? cardAmount : 0,
    [`To be paid ${phrase}`]: isProcessing ? cardAmount : 0,
    "Paid with store credit": isPaid || isProcessing ? creditAmount : 0,
    "Store credit returned": status === "canceled" ? creditAmount : 0,
    Refunded: refunded,
    "Taken back by your bank": order.chargedBack,
  }).filter(([, amount]) => amount > 0);
  return (
    <dl className="mt-4 space-y-2 border-t border-line pt-4 text-sm">
      {amounts.map(([name, amount]) => (
        <Fact key={name} name={name}>
          {money(amount, order.currency)}
        </Fact>
      ))}
      <Fact name="Date">
        <LocalTime iso={order.createdAt} />
      </Fact>
      <Fact name="Email">
        <bdi>{order.email}</bdi>
      </Fact>
      <Fact name="Order number">
        <span className="font-mono">{orderNumber(order.id)}</span>
      </Fact>
    </dl>
  );
}

function CartRefresh() {
  useCartRefresh();
  return null;
}
