"use client";

import { Breakdown, Fact } from "@/app/_components/breakdown";
import { Icon } from "@/app/_components/icon";
import { LineItems, linesOf } from "@/app/_components/line-items";
import { Link } from "@/app/_components/link";
import { useCartRefresh } from "@/app/_hooks/use-cart";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { orderNumber } from "@/lib/protocol";
import { LocalTime } from "../local-time";
import { useFollowed } from "../use-followed";
import { Delivery, Downloads, Refunds } from "./receipt-sections";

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

const NEEDS_CUSTOMER = {
  icon: "alert",
  title: "Your bank needs you to confirm",
  detail: "This payment goes no further until you do. You can also cancel it there.",
} as const;

/** Only a cart's order leads back to the cart or the checkout. */
function actionFor({ status, kind, lines }: Order) {
  if (kind === "top_up") return { href: "/wallet", label: "Go to your wallet" };
  const { action } = STATUSES[status];
  const href = lines[0]?.page;
  if (!href || status === "paid") return action;
  return { href, label: status === "canceled" ? "Try again" : action.label };
}

function summarize(order: Order) {
  const { status, kind, total, refunded, parcels, unitsToShip } = order;
  const usual = STATUSES[status];
  const isTopUp = kind === "top_up";
  const action = actionFor(order);
  const titled = (title: string, detail: string = usual.detail) => ({
    ...usual,
    action,
    title,
    detail,
  });
  if (order.needsCustomer) {
    return { ...usual, ...NEEDS_CUSTOMER, action: { ...action, label: "Confirm with your bank" } };
  }
  if (status !== "paid") return { ...usual, action };
  if (order.chargedBack > 0) {
    return titled("This payment was disputed", "Your bank has taken it back from us.");
  }
  if (refunded > 0 && refunded >= total)
    return titled("This order was refunded", "This is your receipt.");
  if (isTopUp) return titled("Your credit has been added");
  const detail = total === 0 ? "There was nothing to pay. This is your receipt." : usual.detail;
  if (parcels.length === 0) return titled(usual.title, detail);
  return titled(
    unitsToShip > 0 ? "Part of your order has shipped" : "Your order has shipped",
    detail,
  );
}

function withNotes(order: Order) {
  return linesOf(order).map((line, index) => {
    const { calledOff = 0, returned = 0 } = (order.status === "paid" && order.lines[index]) || {};
    const notes = [calledOff && `${calledOff} canceled`, returned && `${returned} returned`];
    const note = notes.filter(Boolean).join(", ");
    return { ...line, note: note && <p className="text-muted">{note}</p> };
  });
}

/** `token` is from the link in a mail, which opens the order in any browser. */
export function Receipt({ initial, token }: { initial: Order; token?: string }) {
  const input = { orderId: initial.id, token };
  const order = useFollowed<Order>({
    queryKey: ["receipt", input],
    initialData: initial,
    read: (options) => api.orders.get.query(input, options),
    isBeingPaid: ({ status }) => status === "pending",
  });
  const { icon, colors, title, detail, action } = summarize(order);
  return (
    <div className="mx-auto max-w-lg">
      <div role="status" className="mb-8 flex flex-col items-center text-center">
        <span className={`mb-5 rounded-full p-3.5 ${colors}`}>
          <Icon name={icon} className="size-7" />
        </span>
        <h1 className="title">{title}</h1>
        <p className="mt-2 text-balance text-muted">{order.failureMessage ?? detail}</p>
      </div>
      {/* Paying closes the cart, which the header still counts. */}
      <CartRefresh key={order.status} />
      <Downloads {...order} />
      <section aria-label="Order details" className="panel mt-4 p-5 sm:p-6">
        <LineItems lines={withNotes(order)} currency={order.currency} />
        <Breakdown {...order} />
        <Facts {...order} />
      </section>
      <Delivery {...order} />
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
  const { status, cardAmount, creditAmount, refunded } = order;
  const money = useMoney();
  const isPaid = status === "paid";
  const amounts = Object.entries({
    "Paid by card": isPaid ? cardAmount : 0,
    "Paid with store credit": isPaid ? creditAmount : 0,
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
