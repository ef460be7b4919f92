import { setTimeout as sleep } from "node:timers/promises";
import { rulesOf } from "@/lib/payment-methods";
import type { Simulator } from "@/simulator";
import { LIMITED_PRODUCT } from "../books";
import type { Habit } from "../browser/habits";
import { SLOW_REFUND_CARD } from "../cards";
import type { Random } from "../random";
import type { Scene } from "../scenes";
import type { RefundInput } from "./page";
import type { Target } from "./targets";

/** About as long as a refund takes to reach Stripe, so that either side can come first. */
const MAX_HEAD_START_MS = 300;

export interface Props {
  simulator: Simulator;
  random: Random;
  take(isSuitable: (target: Target) => boolean): Promise<Target | undefined>;
  /** The two staff take turns. Tells whether the habit came into play. */
  refund(input: RefundInput, habit?: Habit): Promise<boolean>;
  loseWebhooks(intentId: string): void;
}

export const isGuestOrder = (it: Target) => !it.hasAccount && it.means !== SLOW_REFUND_CARD;
const isSlowToRefund = (it: Target) => it.means === SLOW_REFUND_CARD;
const paidBy = (flow: string) => (it: Target) =>
  isGuestOrder(it) && rulesOf(it.method).flow === flow;
const isAccountOrder = (it: Target) => it.hasAccount && !it.isTopUp;

export const whole = ({ paymentId, total }: Target) => ({ paymentId, amount: total });
/** Small enough that Stripe would accept a duplicate. Rounded, to leave no unchargeable remainder. */
const part = ({ paymentId, total }: Target) => ({
  paymentId,
  amount: Math.ceil(total / 400) * 100,
});

export const SCENES: Record<string, Scene<Props>> = {
  "in full": on(isGuestOrder, (it, { refund }) => refund(whole(it))),
  "in part, twice": on(
    isGuestOrder,
    async (it, { refund }) => (await refund(part(it))) && refund(part(it)),
  ),
  "in part, with a reload": on(isGuestOrder, (it, { refund }) => refund(part(it), "reloads")),
  "in part, with a cancel": on(isGuestOrder, (it, { refund }) => refund(part(it), "cancels")),
  "in part, walking away": on(isGuestOrder, (it, { refund }) => refund(part(it), "walks away")),
  "in full, by both staff at once": on(isGuestOrder, (it, { refund }) =>
    both(refund(whole(it)), refund(whole(it))),
  ),
  "with restocking, by both staff at once": on(
    (it) => it.limitedUnits > 0,
    (it, { refund }) => {
      const units = [{ productId: LIMITED_PRODUCT, quantity: 1 }];
      const input = { ...part(it), restock: units };
      return both(refund({ ...input, lines: units }), refund(input));
    },
  ),
  "as credit and to the card at once": on(isAccountOrder, (it, { refund }) =>
    both(refund({ ...whole(it), destination: "credit" }), refund(whole(it))),
  ),
  "in part, as credit": on(isAccountOrder, (it, { refund }) =>
    refund({ ...part(it), destination: "credit" }),
  ),
  "of an order paid with credit": on(
    (it) => it.credit > 0,
    (it, { refund }) => refund(whole(it)),
  ),
  "of a top-up": on(
    (it) => it.isTopUp,
    (it, { refund, random }) => refund(random.pick([whole, part])(it)),
  ),
  "pending, then succeeding": on(isSlowToRefund, (it, { refund }) => refund(part(it))),
  "pending, then failing": on(isSlowToRefund, bounce("pending")),
  "failing after it succeeded": on(
    (it) => !isSlowToRefund(it) && it.credit < it.total,
    bounce("succeeded"),
  ),
  "failing after it succeeded, webhooks lost": on(isGuestOrder, unannounced(bounce("succeeded"))),
  "in the dashboard, racing staff": on(isGuestOrder, racingStaff(refundInDashboard)),
  "in the dashboard, webhooks lost": on(isGuestOrder, unannounced(refundInDashboard)),
  "a dispute, racing staff": on(paidBy("instant"), racingStaff(dispute)),
  "a dispute, webhooks lost": on(paidBy("instant"), unannounced(dispute)),
  "of a redirect, in part": on(paidBy("redirect"), (it, { refund }) => refund(part(it))),
  "of a debit, in part and then in full": on(
    paidBy("debit"),
    async (it, { refund }) => (await refund(part(it))) && refund(whole(it)),
  ),
  "of a debit that is then returned, webhooks lost": on(
    paidBy("debit"),
    unannounced(async (it, { refund, simulator }) => {
      await refund(whole(it));
      return Boolean(simulator.returnDebit(it.intentId));
    }),
  ),
};

/** Tells whether it came into play. */
type Act = (target: Target, props: Props) => Promise<boolean>;

function on(isSuitable: (target: Target) => boolean, act: Act): Scene<Props> {
  return {
    share: 1,
    async play(props, count) {
      const target = await props.take(isSuitable);
      if (target && (await act(target, props))) count();
    },
  };
}

async function both(...acts: Promise<boolean>[]): Promise<boolean> {
  return (await Promise.all(acts)).every(Boolean);
}

function aMoment(random: Random): Promise<void> {
  return sleep(random.between(0, MAX_HEAD_START_MS));
}

/** Only Stripe's event list can then tell the shop. */
function unannounced(act: Act): Act {
  return (target, props) => {
    props.loseWebhooks(target.intentId);
    return act(target, props);
  };
}

function racingStaff(act: Act): Act {
  return (target, props) =>
    both(
      props.refund(part(target)),
      aMoment(props.random).then(() => act(target, props)),
    );
}

function bounce(from: string): Act {
  return async (target, { refund, simulator }) => {
    await refund(whole(target));
    const made = simulator
      .refunds()
      .find((it) => it.payment_intent === target.intentId && it.status === from);
    if (made) simulator.settleRefund(made.id, "failed");
    return Boolean(made);
  };
}

/** Half of the time it takes all that is left, and Stripe refuses a staff refund that comes later. */
async function refundInDashboard(target: Target, { simulator, random }: Props) {
  const isPart = random.next() < 0.5 && !rulesOf(target.method).isRefundedOnlyInFull;
  const amount = isPart ? part(target).amount : undefined;
  simulator.refundInDashboard(target.intentId, amount);
  return true;
}

async function dispute({ intentId }: Target, { simulator, random }: Props) {
  const { id } = simulator.openDispute(intentId);
  await aMoment(random);
  const outcome = random.pick(["won", "lost", "open"] as const);
  if (outcome !== "open") simulator.closeDispute(id, outcome);
  return true;
}
