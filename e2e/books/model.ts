import type { Simulator } from "@/simulator";
import { sumOf } from "../chaos/lists";
import type { Customer } from "../support/customer";

// What the shop should hold, by the rules in the docs. It shares no code with the shop, and follows
// each unit by itself where the shop keeps counts.

export type Buyer = { customer: Customer; balance: number };
export type Product = { id: string; isShipped: boolean; stock: number | null };

export interface Unit {
  product: Product;
  place: "owed" | "calledOff" | "shipped" | "returned";
  /** The last refund that was for it. */
  refund?: Refund;
}

export interface Refund {
  id?: string;
  stripeId?: string;
  card: number;
  credit: number;
  /** An `unsent` refund is one that Stripe has not accepted. */
  status: "unsent" | "pending" | "succeeded" | "failed";
  hasSucceeded?: boolean;
  /** The units that it took out of the order, and those that are yet to go back on sale. */
  taken: Unit[];
  toRestock: Unit[];
  /** Taken from the wallet, for a top-up. */
  creditTaken: number;
}

export interface Order {
  orderId: string;
  paymentId: string;
  intentId: string;
  /** A guest has no wallet. */
  buyer?: Buyer;
  isTopUp: boolean;
  status: "pending" | "paid" | "canceled";
  card: number;
  credit: number;
  lineTotals: Record<string, number>;
  units: Unit[];
  restocked: Unit[];
  refunds: Refund[];
  parcels: { id: string; units: Unit[] }[];
  dispute?: { id: string; isLost: boolean; creditTaken: number };
}

export type Model = { products: Product[]; buyers: Buyer[]; orders: Order[] };

export const isRefunded = (unit: Unit) => Boolean(unit.refund && unit.refund.status !== "failed");
export const isOut = (unit: Unit) => unit.place === "calledOff" || unit.place === "returned";
export const isOpen = (it: Refund) => it.status === "unsent" || it.status === "pending";
export const unitsToShip = (order: Order) =>
  order.status === "paid" && !order.dispute
    ? order.units.filter((unit) => unit.place === "owed" && unit.product.isShipped)
    : [];

export const cardLeft = ({ card, refunds }: Order) =>
  card - sumOf(refunds, (it) => (it.status === "failed" ? 0 : it.card));

export function moneyLeft(order: Order): number {
  const asCredit = sumOf(order.refunds, (it) => (it.hasSucceeded || isOpen(it) ? it.credit : 0));
  return Math.max(cardLeft(order) + order.credit - asCredit, 0);
}

export function toLines(units: Unit[]) {
  const ids = [...new Set(units.map((unit) => unit.product.id))];
  const count = (id: string) => units.filter((unit) => unit.product.id === id).length;
  return ids.map((productId) => ({ productId, quantity: count(productId) }));
}

export function changeStock(units: Unit[], change: 1 | -1): void {
  for (const { product } of units) if (product.stock !== null) product.stock += change;
}

/** Returns the change that was made, which is smaller if the wallet runs out. */
export function changeBalance({ buyer }: Order, wanted: number): number {
  if (!buyer) return 0;
  const change = Math.max(wanted, -buyer.balance);
  buyer.balance += change;
  return change;
}

export function endPayment(order: Order, status: "paid" | "canceled"): void {
  order.status = status;
  if (status === "paid") return void changeBalance(order, order.isTopUp ? order.card : 0);
  changeBalance(order, order.credit);
  changeStock(
    order.units.filter((unit) => !order.restocked.includes(unit)),
    1,
  );
}

/** Takes the units out of the order. Money that leaves none to refund takes them all. */
export function openRefund(order: Order, refund: Refund, units: Unit[]): void {
  order.refunds.push(refund);
  if (order.isTopUp) refund.creditTaken = -changeBalance(order, -refund.card);
  const isFull = order.card + order.credit > 0 && moneyLeft(order) === 0;
  take(refund, isFull ? unrefunded(order) : units);
}

const unrefunded = (order: Order) => order.units.filter((unit) => !isRefunded(unit));

function take(refund: Refund, units: Unit[]): void {
  for (const unit of units) {
    unit.refund = refund;
    if (isOut(unit)) continue;
    unit.place = unit.place === "owed" ? "calledOff" : "returned";
    refund.taken.push(unit);
  }
}

export function endRefund(order: Order, refund: Refund, status: "succeeded" | "failed"): void {
  if (status === "failed" && refund.status === "unsent") {
    for (const unit of refund.taken) unit.place = unit.place === "calledOff" ? "owed" : "shipped";
  } else {
    changeStock(refund.toRestock, 1);
    order.restocked.push(...refund.toRestock.splice(0));
  }
  refund.status = status;
  refund.hasSucceeded ||= status === "succeeded";
  changeBalance(order, status === "succeeded" ? refund.credit : refund.creditTaken);
  if (status === "failed" && order.dispute) {
    const due = Math.min(refund.creditTaken, order.card - order.dispute.creditTaken);
    order.dispute.creditTaken -= changeBalance(order, -due);
  }
  const accepted = order.refunds.filter((it) => it.status !== "unsent");
  const paying = accepted.filter((it) => it.status !== "failed" && it.card + it.credit > 0);
  const last = paying.includes(refund) ? refund : paying.at(-1);
  if (last && moneyLeft({ ...order, refunds: accepted }) === 0) take(last, unrefunded(order));
}

/** Card money comes from Stripe's own records, and credit from the model. */
export function moneyOf(order: Order, simulator: Simulator) {
  const isOwn = (it: { payment_intent: unknown }) => it.payment_intent === order.intentId;
  const total = (items: { amount: number }[]) => sumOf(items, (it) => it.amount);
  const charged = total(simulator.charges().filter((it) => it.intentId === order.intentId));
  const toCard = total(simulator.refunds().filter((it) => isOwn(it) && it.status === "succeeded"));
  const chargedBack = total(simulator.disputes().filter((it) => isOwn(it) && it.status !== "won"));
  return {
    paid: charged + (order.status === "paid" ? order.credit : 0),
    refunded: toCard + sumOf(order.refunds, (it) => (it.hasSucceeded ? it.credit : 0)),
    chargedBack,
    atStripe: charged - toCard - chargedBack,
  };
}

export function figuresOf({ orders, buyers }: Model, simulator: Simulator) {
  const total = (name: keyof ReturnType<typeof moneyOf>, among = orders) =>
    sumOf(among, (order) => moneyOf(order, simulator)[name]);
  // Credit that a payment or a refund holds is still the customer's until that succeeds.
  const held = sumOf(orders, ({ status, credit, refunds }) =>
    status === "pending" ? credit : sumOf(refunds.filter(isOpen), (it) => it.creditTaken),
  );
  const netCredit = sumOf(buyers, (it) => it.balance) + held;
  const topUps = total(
    "paid",
    orders.filter((it) => it.isTopUp),
  );
  return {
    ...{ sales: total("paid") - topUps, topUps },
    ...{ refunded: total("refunded"), chargedBack: total("chargedBack") },
    ...{ netSales: total("atStripe") - netCredit, netCard: total("atStripe"), netCredit },
  };
}
