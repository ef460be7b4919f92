"use client";

import { OrderBadge } from "@/app/_components/badge";
import { LocalTime } from "@/app/orders/local-time";
import { orderNumber } from "@/lib/protocol";
import { nameUnits } from "@/lib/units";
import { AlarmItem, DisputeItem, MailItem, RefundItem } from "../../_components/attention-items";
import { OrderLink, OrderList } from "../../_components/order-list";
import { ListItem, ListSection, Section } from "../../_components/section";
import type { OrderDetails } from "../../_lib/types";
import { methodSuffix, whyNotCharged } from "../../_lib/words";
import { CancelPanel } from "./cancel-panel";
import { Contents } from "./contents";
import { ParcelsPanel } from "./parcels-panel";
import { ReceiptPanel } from "./receipt-panel";
import { RefundPanel } from "./refund-panel";
import { Timeline } from "./timeline";
import { useOrder } from "./use-order";
import { Verdict } from "./verdict";

export function OrderView({ initial, staffEmail }: { initial: OrderDetails; staffEmail: string }) {
  const live = useOrder(initial, staffEmail);
  const { details } = live;
  const { order, refunds, disputes, alarms, mails, cartPayments, recentOrders } = details;
  const isPaid = order.status === "paid";
  return (
    <div className="space-y-6">
      <div>
        <div className="flex flex-wrap items-center gap-x-3">
          <h1 className="title">Order {orderNumber(order.id)}</h1>
          <OrderBadge {...order} />
        </div>
        <p className="mt-1 text-sm wrap-anywhere text-muted">
          {order.email} · {order.hasAccount ? "has an account" : "guest"} ·{" "}
          <LocalTime iso={order.createdAt} />
          {methodSuffix(order.method)}
        </p>
      </div>
      <Verdict details={details} />
      {(isPaid || order.status === "pending") && (
        <a href="#actions" className="button-quiet w-full lg:hidden">
          Go to the actions
        </a>
      )}
      <div className="grid items-start gap-6 lg:grid-cols-[1fr_22rem]">
        <div className="min-w-0 space-y-6">
          <ListSection title="Alarms">
            {alarms.map((it) => (
              <AlarmItem key={`${it.kind} ${it.subject}`} {...it} />
            ))}
          </ListSection>
          <ListSection title="Disputes">
            {disputes.map((it) => (
              <DisputeItem key={it.id} {...it} currency={order.currency} method={order.method} />
            ))}
          </ListSection>
          <Contents details={details} />
          <ListSection title="Refunds">
            {refunds.map((it) => (
              <RefundItem
                key={it.id}
                {...it}
                goods={nameUnits(it.lines, details.lines)}
                currency={order.currency}
                method={order.method}
              />
            ))}
          </ListSection>
          <Timeline details={details} />
          <ListSection title="Other attempts at this cart">
            {cartPayments.map(({ id, orderId, status, method, cancelReason, createdAt }) => (
              <ListItem key={id}>
                <p>
                  <OrderLink id={orderId} /> · <LocalTime iso={createdAt} />
                  {methodSuffix(method)} ·{" "}
                  {status === "failed" ? `not paid (${whyNotCharged(cancelReason)})` : status}
                </p>
              </ListItem>
            ))}
          </ListSection>
          {recentOrders.length > 0 && (
            <Section title="This customer's other recent orders">
              <OrderList orders={recentOrders} />
            </Section>
          )}
        </div>
        <div id="actions" className="min-w-0 space-y-6">
          <CancelPanel live={live} />
          {isPaid && order.requiresShipping && <ParcelsPanel details={details} />}
          {isPaid && <RefundPanel live={live} />}
          {(isPaid || order.isProcessing) && <ReceiptPanel live={live} />}
          <ListSection title="Mail">
            {mails.map((it) => (
              <MailItem key={it.id} {...it} />
            ))}
          </ListSection>
        </div>
      </div>
    </div>
  );
}
