import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import type { Reply } from "../support/customer";
import { cards } from "../support/fixtures";
import { address } from "../support/goods";
import { changeBalance, changeStock, endPayment, type Order, toLines, unitsToShip } from "./model";
import type { Stage, Step } from "./stage";

const MIN_CHARGE = 50;
const GERMANY = { ...address, region: undefined, postalCode: "01067", country: "DE" };
const ADDRESSES = [address, { ...address, region: "NY", postalCode: "10001" }, GERMANY];

type Wish = { card?: string; credit?: "part" | "all"; isFree?: boolean };
type Placed = Pick<Order, "buyer" | "isTopUp" | "card" | "credit" | "units">;

async function enter(stage: Stage, reply: Reply, placed: Placed, card?: string): Promise<Order> {
  const isDeclined = card === cards.declined;
  expect(reply.status, reply.text).toBe(isDeclined ? 402 : 200);
  const { orderId, paymentId } = reply.data ?? reply.error.data;
  const intent = stage.simulator.intents().find((it) => it.metadata.payment_id === paymentId);
  const { lines } = (await stage.staff.query("admin.order", { orderId })).data;
  const order: Order = {
    ...{ ...placed, orderId, paymentId, intentId: intent?.id ?? "", status: "pending" },
    ...{ restocked: [], refunds: [], parcels: [] },
    lineTotals: Object.fromEntries(
      lines.map((line: { productId: string; total: number }) => [line.productId, line.total]),
    ),
  };
  stage.model.orders.push(order);
  stage.history.push(
    `  ${orderId} ${JSON.stringify([order.card, order.credit, order.lineTotals])}`,
  );
  changeStock(order.units, -1);
  changeBalance(order, -order.credit);
  if (card !== cards.challenge) endPayment(order, isDeclined ? "canceled" : "paid");
  return order;
}

function buy({ card, credit: share, isFree }: Wish): Step {
  return async (stage) => {
    const { backend, model, random, chance, upTo } = stage;
    const isBusy = (buyer: unknown) =>
      model.orders.some((it) => it.buyer === buyer && it.status === "pending" && !it.isTopUp);
    const [account] = random.shuffle(model.buyers).filter((it) => !isBusy(it));
    const buyer = share || chance(0.7) ? account : undefined;
    if (share && !buyer?.balance) return undefined;
    const customer = buyer?.customer ?? backend.customer();

    const units = random
      .shuffle(model.products)
      .slice(0, share === "all" ? 1 : upTo(3))
      .flatMap((product) =>
        Array.from({ length: upTo(4) }, () => ({ product, place: "owed" as const })),
      );
    // An account's cart may hold what an earlier payment failed to buy.
    for (const { id } of buyer ? model.products : []) {
      await customer.mutate("cart.removeItem", { productId: id });
    }
    let cartId = "";
    for (const line of toLines(units)) {
      cartId = (await customer.mutate("cart.setItem", line)).data.id;
    }
    await backend.sql`update shop_settings set prices_include_tax = ${model.orders.length % 2 === 0}`;
    const choices = {
      cartId,
      address: isFree ? GERMANY : random.pick(ADDRESSES),
      discountCode: isFree ? "FREE" : random.pick(["", "WELCOME10", "OFF"]) || undefined,
    };
    const { total } = (await customer.mutate("checkout.quote", choices)).data;
    const balance = buyer?.balance ?? 0;
    if (share === "all" && balance < total) return undefined;
    const credit = share === "part" ? upTo(Math.min(balance, total - MIN_CHARGE)) : share && total;
    const reply = await customer.mutate("checkout.pay", {
      ...{ ...choices, idempotencyKey: randomUUID(), expectedTotal: total, credit },
      ...{ email: "customer@example.com", confirmationToken: stage.simulator.createToken(card) },
    });
    const paid = { card: total - (credit ?? 0), credit: credit ?? 0 };
    return enter(stage, reply, { ...paid, buyer, units, isTopUp: false }, card);
  };
}

const topUp: Step = async (stage) => {
  const { random, simulator, model, upTo } = stage;
  const buyer = random.pick(model.buyers);
  const card = random.pick(["", "", cards.refundPending, cards.challenge]) || undefined;
  const amount = MIN_CHARGE + upTo(9000);
  const input = { idempotencyKey: randomUUID(), confirmationToken: simulator.createToken(card) };
  const reply = await buyer.customer.mutate("wallet.topUp", { ...input, amount });
  return enter(stage, reply, { buyer, isTopUp: true, card: amount, credit: 0, units: [] }, card);
};

const answerBank: Step = async ({ pickOrder, chance, simulator }) => {
  const order = pickOrder((it) => it.status === "pending");
  if (!order) return undefined;
  const isPassed = chance(0.6);
  simulator.completeChallenge(order.intentId, isPassed ? "pass" : "fail");
  endPayment(order, isPassed ? "paid" : "canceled");
  return order;
};

function cancel(isSuitable: (order: Order) => boolean): Step {
  return async ({ pickOrder, act }) => {
    const order = pickOrder(isSuitable);
    if (!order) return undefined;
    const isPaid = order.status === "paid";
    const isRefused = isPaid && (order.card + order.credit > 0 || order.parcels.length > 0);
    await act("admin.cancelOrder", { orderId: order.orderId }, isRefused ? 412 : 200);
    if (isRefused || order.status === "canceled") return order;
    if (isPaid) for (const unit of order.units) unit.place = "calledOff";
    endPayment(order, "canceled");
    return order;
  };
}

const ship: Step = async ({ pickOrder, act, chance, random, upTo }) => {
  const order = pickOrder((it) => unitsToShip(it).length > 0);
  if (!order) return undefined;
  const owed = random.shuffle(unitsToShip(order));
  const isAll = chance(0.3);
  const units = isAll ? owed : owed.slice(0, upTo(owed.length));
  const parcelId = randomUUID();
  const lines = isAll ? undefined : toLines(units);
  await act("admin.markShipped", { orderId: order.orderId, parcelId, lines });
  for (const unit of units) unit.place = "shipped";
  order.parcels.push({ id: parcelId, units });
  return order;
};

const shipTooMuch: Step = async ({ pickOrder, act, random }) => {
  const order = pickOrder((it) => !it.isTopUp);
  if (!order) return undefined;
  const lines = toLines([...unitsToShip(order), random.pick(order.units)]);
  await act("admin.markShipped", { orderId: order.orderId, parcelId: randomUUID(), lines }, 412);
  return order;
};

/** Units are alike, so those that are not refunded are the first to count as never shipped. */
const undoParcel: Step = async ({ pickOrder, act, upTo }) => {
  // With a refund that may yet give units back, which of them were in the parcel would matter.
  const order = pickOrder(
    ({ parcels, refunds }) => parcels.length > 0 && refunds.every((it) => it.status !== "unsent"),
  );
  const [parcel] = order?.parcels.splice(upTo(order.parcels.length) - 1, 1) ?? [];
  if (!order || !parcel) return undefined;
  await act("admin.undoParcel", { parcelId: parcel.id });
  for (const { product } of parcel.units) {
    const find = (place: string) =>
      order.units.find((it) => it.product === product && it.place === place);
    const unit = find("shipped") ?? find("returned");
    if (unit) unit.place = unit.place === "shipped" ? "owed" : "calledOff";
  }
  return order;
};

/** Each step, with how often it comes in a pass through them all. */
export const ORDER_STEPS: Record<string, [number, Step]> = {
  "buy by card": [2, buy({})],
  "buy with a card whose refunds are slow": [1, buy({ card: cards.refundPending })],
  "buy partly with credit": [2, buy({ credit: "part" })],
  "buy with credit alone": [1, buy({ credit: "all" })],
  "buy for nothing": [1, buy({ isFree: true })],
  "be declined": [1, buy({ card: cards.declined, credit: "part" })],
  "stop at 3-D Secure": [2, buy({ card: cards.challenge, credit: "part" })],
  "top up": [2, topUp],
  "answer the bank": [2, answerBank],
  "cancel an unpaid order": [3, cancel((it) => it.status === "pending")],
  "cancel a free order": [1, cancel((it) => it.card + it.credit === 0 && it.status === "paid")],
  "cancel any order": [1, cancel(() => true)],
  ship: [4, ship],
  "ship too much": [1, shipTooMuch],
  "undo a parcel": [2, undoParcel],
};
