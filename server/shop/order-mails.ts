import { addressLines } from "@/lib/address";
import { formatMoney } from "@/lib/money";
import { orderNumber } from "@/lib/protocol";
import type { Database } from "../db/client";
import type { Outbox } from "../mail/outbox";
import type { Payment, Refund } from "../payments/schema";
import { readOrderLines } from "./orders";
import type { Order, OrderLine } from "./schema";
import { readShop, type Shop } from "./settings";

/** What a mail needs beside the order itself. */
export async function readMailFacts(tx: Database, orderId: string) {
  const [shop, lines] = await Promise.all([readShop(tx), readOrderLines(tx, [orderId])]);
  return { shop, lines };
}

interface Facts {
  order: Order;
  shop: Shop;
  lines: OrderLine[];
}

const show = ({ currency, locale }: Order, amount: number) => formatMoney(amount, currency, locale);

/** One line for each part that is not zero. */
function describeParts(order: Order, parts: [label: string, amount: number][]): string[] {
  return parts
    .filter(([, amount]) => amount !== 0)
    .map(([label, amount]) => `${label}: ${show(order, amount)}`);
}

function describeOrder({ order, lines }: Facts): string[][] {
  const items = lines.map(
    (it) => `${it.quantity} × ${it.name}: ${show(order, it.quantity * it.unitPrice)}`,
  );
  const extras = describeParts(order, [
    [`Discount (${order.discountCode})`, -order.discount],
    [`Shipping (${order.shippingName})`, order.shipping],
    [order.isTaxIncluded ? "Tax, included" : "Tax", order.tax],
  ]);
  return [
    [
      ...(order.kind === "top_up" ? ["Store credit"] : items),
      ...extras,
      `Total: ${show(order, order.total)}`,
    ],
    order.requiresShipping && order.address ? ["Ship to:", ...addressLines(order.address)] : [],
  ];
}

const toBody = (paragraphs: string[][]) =>
  paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");

function toCustomer(
  outbox: Outbox,
  { order, shop }: Facts,
  subject: string,
  paragraphs: string[][],
) {
  const link = outbox.link(`/orders/${order.id}?token=${order.accessToken}`);
  return {
    recipient: order.email,
    orderId: order.id,
    subject: `${subject} ${shop.name} order ${orderNumber(order.id)}`,
    body: toBody([
      ...paragraphs,
      ["View your order:", link],
      shop.contactUrl ? [`Questions: ${shop.contactUrl}`] : [],
    ]),
  };
}

export function receiptMail(outbox: Outbox, facts: Facts, payment: Payment) {
  return toCustomer(outbox, facts, "Your receipt for", [
    ["Thank you for your order."],
    ...describeOrder(facts),
    describeParts(facts.order, [
      ["Paid by card", payment.amount],
      ["Paid with store credit", payment.creditAmount],
    ]),
  ]);
}

export function refundMail(outbox: Outbox, facts: Facts, refund: Refund) {
  if (refund.status === "failed") {
    const amount = show(facts.order, refund.cardAmount);
    return toCustomer(outbox, facts, "Your refund did not arrive, for", [
      [`Your bank returned our refund of ${amount}. We have been told, and still owe it to you.`],
    ]);
  }
  return toCustomer(outbox, facts, "Your refund for", [
    ["We have refunded you."],
    describeParts(facts.order, [
      ["To your card, usually within 10 working days", refund.cardAmount],
      ["As store credit", refund.creditAmount],
    ]),
  ]);
}

export function newOrderMail(outbox: Outbox, facts: Facts) {
  const order = { ...facts.order, locale: "en-US" };
  return {
    subject: `New order ${orderNumber(order.id)}: ${show(order, order.total)}`,
    body: toBody([
      [`From ${order.email}`],
      ...describeOrder({ ...facts, order }),
      [outbox.link(`/admin/orders/${order.id}`)],
    ]),
  };
}
