import { amountStep } from "@/lib/money";
import { refundForUnits, spread } from "@/lib/pricing";
import { type RefundLine, type Units, unitsOf, unitsOwed } from "@/lib/units";
import type { RefundContents } from "../payments/refunds/start";
import { refundSums } from "../payments/refunds/sums";
import type { Payment, Refund } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import type { OrderLine } from "./schema";

// Which units a refund is for, and what they are worth. Nothing here reads or writes.

export interface RefundChoice {
  amount?: number;
  lines?: (Units & { isReturn?: boolean })[];
  restock?: Units[];
}

export type RefundableLine = ReturnType<typeof withRefunds>[number];

const sumOf = <Item>(items: Item[], part: (item: Item) => number) =>
  items.reduce((sum, item) => sum + part(item), 0);

/** Stripe has not accepted it, so it may come to nothing and give its units back. */
export const isUnsent = ({ status, cardAmount, stripeRefundId }: Refund) =>
  status === "pending" && cardAmount > 0 && !stripeRefundId;

/** One line for each product. */
export function mergeLines(lines: RefundLine[]): RefundLine[] {
  return [...new Set(lines.map((line) => line.productId))].map((productId) => {
    const total = (name: Exclude<keyof RefundLine, "productId">) =>
      sumOf(lines, (line) => (line.productId === productId ? line[name] : 0));
    return {
      ...{ productId, quantity: total("quantity"), amount: total("amount") },
      ...{ calledOff: total("calledOff"), returned: total("returned") },
    };
  });
}

/** The refund's lines, with what each still counts for. A failure leaves only credit that was given. */
function standingLines({ status, lines, creditAmount, succeededAt }: Refund, currency: string) {
  if (status !== "failed") return lines;
  const amounts = lines.map((line) => line.amount);
  const kept = succeededAt ? Math.min(creditAmount, sumOf(amounts, Number)) : 0;
  const shares = spread(kept, amounts, amountStep(currency));
  return lines.map((line, index) => ({
    ...line,
    quantity: 0,
    returned: 0,
    amount: shares[index] ?? 0,
  }));
}

/** Adds to each line what has been refunded for it, or is on its way. */
export function withRefunds(lines: OrderLine[], refunds: Refund[], currency: string) {
  const standing = refunds.flatMap((refund) => standingLines(refund, currency));
  const restocking = refunds.flatMap((it) => (it.status === "pending" ? it.restock : []));
  return lines.map((line) => {
    const own = standing.filter((it) => it.productId === line.productId);
    return {
      ...line,
      refundedUnits: sumOf(own, (it) => it.quantity),
      refundedAmount: sumOf(own, (it) => it.amount),
      refundedReturns: sumOf(own, (it) => it.returned),
      restocked: line.restocked + unitsOf(restocking, line.productId),
    };
  });
}

/** Of `quantity` units, `returns` are said to have come back. The others are called off if they can be. */
function refundUnits(line: RefundableLine, quantity: number, returns: number, currency: string) {
  const { productId, name, shipped } = line;
  const left = line.quantity - line.refundedUnits;
  if (quantity > left) {
    throw preconditionFailed("over_refundable_units", `Only ${left} × ${name} can be refunded.`);
  }
  const withCustomer = shipped - line.returned;
  // Units whose refund failed have left the order already, and only their money is owed.
  const unpaid = line.calledOff + line.returned - line.refundedUnits;
  const repaidReturns = Math.min(
    returns,
    unpaid,
    Math.max(line.returned - line.refundedReturns, 0),
  );
  const newReturns = returns - repaidReturns;
  if (newReturns > withCustomer) {
    const message = `Only ${withCustomer} × ${name} can come back: the rest were not shipped, or are refunded.`;
    throw preconditionFailed("over_returnable", message);
  }
  const others = Math.max(quantity - returns - (unpaid - repaidReturns), 0);
  const calledOff = Math.min(others, unitsOwed(line));
  const amount = refundForUnits(line, quantity, currency);
  const returned = newReturns + others - calledOff;
  return {
    line: { productId, quantity, amount, calledOff, returned } satisfies RefundLine,
    // A shipped unit that staff did not call a return may be lost or broken.
    onShelf: calledOff + newReturns,
  };
}

/** A refund that returns the last of an order's money is for all the units that are left. */
export function remainingLines(lines: RefundableLine[], currency: string): RefundLine[] {
  return lines
    .map((line) => refundUnits(line, line.quantity - line.refundedUnits, 0, currency).line)
    .filter((line) => line.quantity > 0);
}

/** Turns what staff asked for into a refund's amount, lines and restock, or refuses it. */
export function planRefund(
  choice: RefundChoice,
  payment: Payment,
  orderLines: OrderLine[],
  earlier: Refund[],
): RefundContents {
  const { currency } = payment;
  const all = withRefunds(orderLines, earlier, currency);
  const isUnknown = (units: Units) => !all.some((line) => line.productId === units.productId);
  const stranger = choice.lines?.find(isUnknown);
  if (stranger) {
    throw preconditionFailed("not_in_order", `“${stranger.productId}” is not in this order.`);
  }
  if (choice.restock?.some(isUnknown)) {
    throw preconditionFailed("over_restockable", "Only this order's products can be restocked.");
  }

  const plans = all.map((line) => planLine(line, choice, earlier, currency));
  const lines = plans.map((it) => it.line).filter((it) => it.quantity > 0);
  // Goodwill may have paid for some of them already.
  const worth = Math.min(
    sumOf(lines, (it) => it.amount),
    refundSums(payment, earlier).refundable,
  );
  const restock = plans.map((it) => it.restock).filter((it) => it.quantity > 0);
  return { amount: choice.amount ?? worth, lines, restock };
}

/** Units that an unsent refund took and will not restock. No other may: they could be owed again. */
function countUnsure(refunds: Refund[], productId: string): number {
  return sumOf(refunds.filter(isUnsent), ({ lines, restock }) => {
    const own = lines.filter((line) => line.productId === productId);
    const taken = sumOf(own, (line) => line.calledOff + line.returned);
    return Math.max(taken - unitsOf(restock, productId), 0);
  });
}

function planLine(line: RefundableLine, choice: RefundChoice, earlier: Refund[], currency: string) {
  const { productId } = line;
  const asked = choice.restock && unitsOf(choice.restock, productId);
  const restockable =
    line.calledOff + line.returned - line.restocked - countUnsure(earlier, productId);
  const unpaid = line.calledOff + line.returned - line.refundedUnits;
  const refuseRestock = (limit: number) =>
    preconditionFailed("over_restockable", `Only ${limit} × ${line.name} can be restocked.`);
  const held = line.tookStock ? line.quantity - line.restocked : 0;
  if (asked && asked > held) throw refuseRestock(held);

  // With no lines, a unit that goes back on sale is one that the order no longer has.
  const implied = asked && asked > restockable ? asked - restockable + unpaid : 0;
  const quantity = choice.lines ? unitsOf(choice.lines, productId) : implied;
  const returns = unitsOf(choice.lines?.filter((it) => it.isReturn) ?? [], productId);
  // A download is never shipped, so it cannot come back.
  const plan = refundUnits(line, quantity, line.requiresShipping ? returns : 0, currency);
  const limit = restockable + plan.line.calledOff + plan.line.returned;
  if (asked && asked > limit) throw refuseRestock(limit);
  return { ...plan, restock: { productId, quantity: asked ?? Math.min(plan.onShelf, held) } };
}
