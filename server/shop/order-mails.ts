import { formatMoney } from "@/lib/money";
import { orderNumber } from "@/lib/protocol";
import type { Outbox } from "../mail/outbox";
import type { Payment, Refund } from "../payments/schema";
import type { Order, OrderLine } from "./schema";

function toCustomer(outbox: Outbox, order: Order, subject: string, paragraphs: string[]) {
  const link = outbox.link(`/orders/${order.id}?token=${order.accessToken}`);
  return {
    recipient: order.email,
    orderId: order.id,
    subject: `${subject} ${orderNumber(order.id)}`,
    body: [...paragraphs, `View your order:\n${link}`].join("\n\n"),
  };
}

function describeContents(order: Order, lines: OrderLine[]): string {
  const show = (amount: number) => formatMoney(amount, order.currency);
  const items =
    order.kind === "top_up"
      ? ["Store credit"]
      : lines.map(
          (line) => `${line.quantity} × ${line.name}: ${show(line.quantity * line.unitPrice)}`,
        );
  return [...items, `Total: ${show(order.total)}`].join("\n");
}

/** One line for each part that is not zero. */
function describeParts(order: Order, parts: Record<string, number>): string {
  return Object.entries(parts)
    .filter(([, amount]) => amount > 0)
    .map(([label, amount]) => `${label}: ${formatMoney(amount, order.currency)}`)
    .join("\n");
}

export function receiptMail(outbox: Outbox, order: Order, lines: OrderLine[], payment: Payment) {
  return toCustomer(outbox, order, "Your receipt for order", [
    "Thank you. Your payment went through.",
    describeContents(order, lines),
    describeParts(order, {
      "Paid by card": payment.amount,
      "Paid with store credit": payment.creditAmount,
    }),
  ]);
}

export function refundMail(outbox: Outbox, order: Order, refund: Refund) {
  if (refund.status === "failed") {
    return toCustomer(outbox, order, "Your refund did not arrive, for order", [
      `Your bank returned our refund of ${formatMoney(refund.cardAmount, order.currency)}. We have been told, and still owe it to you.`,
    ]);
  }
  return toCustomer(outbox, order, "Your refund for order", [
    "We have refunded you.",
    describeParts(order, {
      "To your card, usually within 10 working days": refund.cardAmount,
      "As store credit": refund.creditAmount,
    }),
  ]);
}

export function newOrderMail(outbox: Outbox, order: Order, lines: OrderLine[]) {
  return {
    subject: `New order ${orderNumber(order.id)}: ${formatMoney(order.total, order.currency)}`,
    body: [
      `From ${order.email}`,
      describeContents(order, lines),
      outbox.link(`/admin/orders/${order.id}`),
    ].join("\n\n"),
  };
}
