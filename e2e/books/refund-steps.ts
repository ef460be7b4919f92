import { sumOf } from "../chaos/lists";
import {
  cardLeft,
  changeBalance,
  endRefund,
  isOut,
  isRefunded,
  moneyLeft,
  type Order,
  openRefund,
  type Refund,
  toLines,
  type Unit,
} from "./model";
import type { Stage, Step } from "./stage";

type Wish = { input: object; amount: number; units: Unit[]; toRestock: Unit[] };
type Choose = (stage: Stage, order: Order) => Wish;

const isRefundable = (it: Order) => it.status === "paid" && !it.dispute;
const hasCardLeft = (it: Order) => isRefundable(it) && cardLeft(it) > 0;
const hasUnsent = (it: Order) => it.refunds.some(({ status }) => status === "unsent");

const byAmount: Choose = ({ chance, upTo }, order) => {
  const amount = chance(0.3) ? Math.max(moneyLeft(order), 1) : upTo(moneyLeft(order));
  return { input: { amount }, amount, units: [], toRestock: [] };
};

const tooMuch: Choose = (_, order) => {
  const amount = moneyLeft(order) + 1;
  return { input: { amount }, amount, units: [], toRestock: [] };
};

/** The order in which units are refunded: those owed money, then unshipped, then shipped. */
const rank = (unit: Unit) => (isOut(unit) ? 0 : unit.place === "owed" ? 1 : 2);

const byUnits: Choose = ({ random, chance, upTo }, order) => {
  const left = random.shuffle(order.units.filter((unit) => !isRefunded(unit)));
  const picks = toLines(left.slice(0, upTo(Math.min(left.length, 3)))).map((line) => {
    const own = left.filter((unit) => unit.product.id === line.productId);
    const shipped = own.filter((unit) => unit.place === "shipped");
    const isReturn = shipped.length >= line.quantity && !own.some(isOut) && chance(0.6);
    const units = (isReturn ? shipped : own.toSorted((a, b) => rank(a) - rank(b))).slice(
      0,
      line.quantity,
    );
    const onShelf = units.filter((unit) => isReturn || unit.place === "owed");
    return { line: { ...line, isReturn }, units, onShelf };
  });
  // A line's price is shared among its units, and their running total is rounded.
  const worth = sumOf(picks, ({ line: { productId, quantity } }) => {
    const own = order.units.filter((unit) => unit.product.id === productId);
    const share = (units: number) =>
      Math.round(((order.lineTotals[productId] ?? 0) * units) / own.length);
    const refunded = own.filter(isRefunded).length;
    return share(refunded + quantity) - share(refunded);
  });
  // After a failure the odd cents and any credit that was kept decide, which examples cover.
  const namesAmount =
    moneyLeft(order) > 0 && (chance(0.2) || order.refunds.some((it) => it.status === "failed"));
  const amount = namesAmount ? upTo(moneyLeft(order)) : Math.min(worth, moneyLeft(order));
  const isRestocked = chance(0.8);
  return {
    input: {
      lines: picks.map((it) => it.line),
      ...(namesAmount && { amount }),
      ...(!isRestocked && { restock: [] }),
    },
    amount,
    units: picks.flatMap((it) => it.units),
    toRestock: isRestocked ? picks.flatMap((it) => it.onShelf) : [],
  };
};

const returnable = ({ units }: Order) =>
  units.filter(
    ({ place, product }) =>
      place === "shipped" &&
      product.stock !== null &&
      !units.some((other) => other.product === product && isOut(other)),
  );

/** `byUnits` seldom meets a shipped unit with limited stock. */
const byReturn: Choose = ({ random, upTo }, order) => {
  const units = [random.pick(returnable(order))];
  const amount = upTo(moneyLeft(order));
  const lines = toLines(units).map((line) => ({ ...line, isReturn: true }));
  return { input: { lines, amount }, amount, units, toRestock: [...units] };
};

/** Follows Stripe, which leaves some cards' refunds pending. */
function followStripe({ simulator }: Stage, order: Order, refund: Refund): void {
  const atStripe = refund.card > 0 ? simulator.refunds().at(-1) : undefined;
  Object.assign(refund, { stripeId: atStripe?.id, status: "pending" });
  if (atStripe?.status !== "pending") endRefund(order, refund, "succeeded");
}

function refundAsStaff(choose: Choose, how: "plainly" | "as credit" | "in vain"): Step {
  return async (stage) => {
    const order = stage.pickOrder(
      (it) =>
        (choose === byUnits ? it.units.some((unit) => !isRefunded(unit)) : moneyLeft(it) > 0) &&
        (choose !== byReturn || (isRefundable(it) && returnable(it).length > 0)) &&
        (how === "in vain" ? hasCardLeft(it) : it.status === "paid"),
    );
    if (!order) return undefined;
    const { input, amount, units, toRestock } = choose(stage, order);
    const card = how === "as credit" ? 0 : Math.min(amount, cardLeft(order));
    const credit = amount - card;
    const isRefused =
      !isRefundable(order) ||
      amount > moneyLeft(order) ||
      (credit > 0 && (order.isTopUp || !order.buyer)) ||
      (order.isTopUp && card > (order.buyer?.balance ?? 0));
    const isStranded = how === "in vain" && card > 0 && !isRefused;
    if (isStranded) stage.simulator.addFault({ on: "create_refund", effect: "stored_500" });

    const destination = how === "as credit" ? "credit" : "original";
    const request = { ...input, destination, paymentId: order.paymentId };
    const answer = await stage.act("refunds.create", request, isRefused ? 412 : 200);
    if (isRefused) return order;
    const refund: Refund = {
      ...{ id: answer.refundId, card, credit, status: "unsent" },
      ...{ taken: [], toRestock, creditTaken: 0 },
    };
    openRefund(order, refund, units);
    if (!isStranded) followStripe(stage, order, refund);
    return order;
  };
}

function refundInDashboard(stage: Stage, order: Order, card: number): Order {
  stage.history.push(`  dashboard refund of ${card}`);
  stage.simulator.refundInDashboard(order.intentId, card);
  const refund: Refund = {
    ...{ card, credit: 0, status: "unsent" },
    ...{ taken: [], toRestock: [], creditTaken: 0 },
  };
  openRefund(order, refund, []);
  followStripe(stage, order, refund);
  return order;
}

const inDashboard: Step = async (stage) => {
  const order = stage.pickOrder((it) => hasCardLeft(it) && !hasUnsent(it));
  const pickAmount = (left: number) => (stage.chance(0.3) ? left : stage.upTo(left));
  return order && refundInDashboard(stage, order, pickAmount(cardLeft(order)));
};

/** The shop learns of the dashboard's refund only when Stripe refuses its own, which changes nothing. */
const inDashboardThenAsStaff: Step = async (stage) => {
  const { pickOrder, simulator, chance, upTo } = stage;
  const order = pickOrder(
    (it) => hasCardLeft(it) && moneyLeft(it) > 0 && !hasUnsent(it) && !it.isTopUp,
  );
  if (!order) return undefined;
  const canPickUnits = order.units.some((unit) => !isRefunded(unit));
  const { input, amount } = (canPickUnits && chance(0.5) ? byUnits : byAmount)(stage, order);
  const left = cardLeft(order);
  if (amount === 0) return undefined;
  simulator.setWebhooks(null);
  refundInDashboard(stage, order, chance(0.5) ? left : left + 1 - upTo(Math.min(amount, left)));
  await stage.act("refunds.create", { ...input, paymentId: order.paymentId }, 402);
  stage.deliverWebhooks();
  const nothing = { card: 0, credit: 0, taken: [], toRestock: [], creditTaken: 0 };
  order.refunds.push({ ...nothing, status: "failed" });
  return order;
};

function endOne(from: Refund["status"], to: "succeeded" | "failed"): Step {
  return async ({ pickOrder, random, simulator, backend, act }) => {
    const isSuitable = (it: Refund) => it.status === from && it.card > 0;
    const order = pickOrder((it) => it.refunds.some(isSuitable));
    if (!order) return undefined;
    const refund = random.pick(order.refunds.filter(isSuitable));
    if (refund.stripeId) {
      simulator.settleRefund(refund.stripeId, to);
    } else {
      await backend.sql`update refunds set created_at = created_at - interval '1 day' where id = ${refund.id}`;
      await act("refunds.writeOff", { refundId: refund.id });
    }
    endRefund(order, refund, to);
    return order;
  };
}

const dispute: Step = async ({ pickOrder, simulator }) => {
  const order = pickOrder((it) => isRefundable(it) && it.card > 0);
  if (!order) return undefined;
  const creditTaken = order.isTopUp ? -changeBalance(order, -order.card) : 0;
  order.dispute = { id: simulator.openDispute(order.intentId).id, isLost: false, creditTaken };
  return order;
};

function decide(outcome: "won" | "lost"): Step {
  return async ({ pickOrder, simulator }) => {
    const order = pickOrder(({ dispute }) => dispute && (outcome === "won" || !dispute.isLost));
    if (!order?.dispute) return undefined;
    simulator.closeDispute(order.dispute.id, outcome);
    if (outcome === "won") changeBalance(order, order.dispute.creditTaken);
    order.dispute = outcome === "won" ? undefined : { ...order.dispute, isLost: true };
    return order;
  };
}

export const REFUND_STEPS: Record<string, [number, Step]> = {
  "refund units": [6, refundAsStaff(byUnits, "plainly")],
  "refund units as credit": [1, refundAsStaff(byUnits, "as credit")],
  "refund units, which Stripe never accepts": [1, refundAsStaff(byUnits, "in vain")],
  "refund a return": [2, refundAsStaff(byReturn, "plainly")],
  "refund an amount": [3, refundAsStaff(byAmount, "plainly")],
  "refund an amount as credit": [1, refundAsStaff(byAmount, "as credit")],
  "refund an amount, which Stripe never accepts": [1, refundAsStaff(byAmount, "in vain")],
  "refund too much": [1, refundAsStaff(tooMuch, "plainly")],
  "refund in Stripe's dashboard": [2, inDashboard],
  "refund in Stripe's dashboard, and again as staff": [1, inDashboardThenAsStaff],
  "a pending refund succeeds": [1, endOne("pending", "succeeded")],
  "a pending refund fails": [1, endOne("pending", "failed")],
  "a refund fails late": [3, endOne("succeeded", "failed")],
  "write a refund off": [2, endOne("unsent", "failed")],
  "open a dispute": [2, dispute],
  "lose a dispute": [1, decide("lost")],
  "win a dispute": [1, decide("won")],
};
