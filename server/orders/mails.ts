import { addressLines } from "@/lib/address-label";
import { formatMoney } from "@/lib/money";
import { describeDebitWait, rulesOf } from "@/lib/payment-methods";
import { orderNumber } from "@/lib/protocol";
import { nameUnits } from "@/lib/units";
import { type Shop, selectShop } from "../catalog/shop";
import type { Database } from "../db/client";
import { inOrder, onlyRow } from "../db/sql";
import type { Outbox } from "../mail/outbox";
import { describeFailure } from "../payments/outcome";
import type { Payment, Refund } from "../payments/schema";
import { readOrderLines } from "./lines";
import type { Order, OrderLine, Parcel } from "./schema";

/** What a mail needs beside the order itself. */
export async function readMailFacts(tx: Database, orderId: string) {
  const [shop, lines] = await inOrder(tx, selectShop(tx), readOrderLines(tx, [orderId]));
  return { shop: onlyRow(shop), lines };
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
      [`Paid ${rulesOf(payment.method).phrase}`, payment.amount],
      ["Paid with store credit", payment.creditAmount],
    ]),
  ]);
}

export function debitMail(outbox: Outbox, facts: Facts, payment: Payment) {
  const sequel =
    facts.order.kind === "top_up" ? "add the credit to your wallet" : "deliver your order";
  return toCustomer(outbox, facts, "We are waiting for your bank, for", [
    [
      `Thank you for your order. ${describeDebitWait(payment.method)}`,
      `Then we will ${sequel} and send your receipt. There is no need to pay again.`,
    ],
    ...describeOrder(facts),
    describeParts(facts.order, [
      [`To be paid ${rulesOf(payment.method).phrase}`, payment.amount],
      ["Paid with store credit", payment.creditAmount],
    ]),
  ]);
}

export function failedDebitMail(outbox: Outbox, facts: Facts, payment: Payment) {
  const { order, lines } = facts;
  const { creditAmount } = payment;
  return toCustomer(outbox, facts, "Your payment failed, and we have canceled", [
    [describeFailure(payment).message],
    creditAmount > 0
      ? [`${show(order, creditAmount)} of store credit is back in your wallet.`]
      : [],
    nameUnits(lines, lines),
    ["To pay again, open your order below and choose “Order again”."],
  ]);
}

export function refundMail(outbox: Outbox, facts: Facts, refund: Refund, payment: Payment) {
  const { order } = facts;
  const { cardAmount, creditAmount } = refund;
  const goods = order.kind === "top_up" ? ["Store credit"] : nameUnits(refund.lines, facts.lines);
  const forGoods = goods.length > 0 ? ["It is for:", ...goods] : [];
  const totals = [
    `Order total: ${show(order, order.total)}`,
    `Refunded in all: ${show(order, order.refunded)}`,
  ];
  if (refund.status === "failed") {
    // Credit is given only once the card's part has succeeded.
    const amount = show(order, cardAmount + (refund.succeededAt ? 0 : creditAmount));
    const sequel =
      order.kind === "top_up" ? "The credit is back in your wallet." : "We still owe it to you.";
    return toCustomer(outbox, facts, "Your refund did not arrive, for", [
      [`Our refund of ${amount} did not reach you. ${sequel}`],
      forGoods,
      totals,
    ]);
  }
  if (cardAmount + creditAmount === 0) {
    return toCustomer(outbox, facts, "A change to", [
      ["We have taken these off your order. There was nothing to refund for them.", ...goods],
    ]);
  }
  return toCustomer(outbox, facts, "Your refund for", [
    [`We have refunded you ${show(order, cardAmount + creditAmount)}.`],
    describeParts(order, [
      [`To your ${rulesOf(payment.method).account}, usually within 10 working days`, cardAmount],
      ["As store credit", creditAmount],
    ]),
    forGoods,
    totals,
  ]);
}

export function parcelMail(outbox: Outbox, facts: Facts, parcel: Parcel) {
  const { address, unitsToShip } = facts.order;
  const { carrier, trackingUrl } = parcel;
  return toCustomer(outbox, facts, "We have shipped a parcel for", [
    ["These are on their way to you:", ...nameUnits(parcel.lines, facts.lines)],
    [carrier && `Carrier: ${carrier}`, trackingUrl && `Track it: ${trackingUrl}`].filter(
      (line): line is string => Boolean(line),
    ),
    address ? ["Shipped to:", ...addressLines(address)] : [],
    unitsToShip > 0 ? ["The rest of your order follows in another parcel."] : [],
  ]);
}

export function parcelUndoneMail(outbox: Outbox, facts: Facts, parcel: Parcel) {
  return toCustomer(outbox, facts, "A correction to", [
    [
      "We marked these as sent by mistake, and are sorry. They have not left us:",
      ...nameUnits(parcel.lines, facts.lines),
    ],
  ]);
}

export function canceledMail(outbox: Outbox, facts: Facts, explanation: string) {
  return toCustomer(outbox, facts, "We have canceled", [
    [explanation],
    nameUnits(facts.lines, facts.lines),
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
