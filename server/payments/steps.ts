import { UNNAMED_METHOD } from "@/lib/payment-methods";
import type { Intent } from "../stripe/intent";
import { KEY_CONFLICT, type Outcome } from "../stripe/outcome";
import { advance, askStripe, type Setback, type Trigger } from "./advance";
import { raiseAlarm } from "./alarms";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { explainRefusal, readMethod } from "./identify";
import { DEBIT_RECHECK_MS, nextStep, type Step, type Wait } from "./next-step";
import { type Challenge, failureReasonOf } from "./outcome";
import { reviewCharge } from "./review";
import { isUnsettled, type Payment } from "./schema";
import {
  acceptDebit,
  attachIntent,
  findPaymentByIntent,
  giveUp,
  noteWait,
  reload,
  settle,
} from "./transitions";

/** After these, which take about a minute, a paid order matters more than its method's name. */
const CHECKS_FOR_A_NAME = 4;

/** What is known about a payment, here and at Stripe. */
export interface Knowledge {
  payment: Payment;
  intent?: Intent;
  /** The intent may be older than the row, and so may have been refunded without our knowing. */
  isInherited?: boolean;
}

export interface Progress extends Knowledge {
  setback?: Setback;
  /** Present when it is the customer's turn, for 3-D Secure or a redirect. */
  challenge?: Challenge;
}

/** `intent` saves a read, if the caller knows that it cannot have changed, as with a head start's. */
export async function advancePayment(
  deps: PaymentDependencies,
  payment: Payment,
  trigger: Trigger,
  clock: Clock,
  intent?: Intent,
): Promise<Progress> {
  let wait: Wait | undefined;
  const progress = await advance<Knowledge>(
    {
      step(known) {
        const step = nextStep(known.payment, known.intent, clock());
        if (step.do === "stop" || step.do === "challenge") {
          wait = step;
          return undefined;
        }
        // A webhook reports what has happened. It never causes a charge.
        const isOffLimits =
          trigger === "webhook" && (step.do === "create" || step.do === "confirm");
        if (isOffLimits) return undefined;
        return perform(deps, step, known, trigger).then((next) => {
          // Another worker has accepted the debit meanwhile, so what Stripe told this one is stale.
          const isOvertaken =
            typeof next === "object" &&
            step.do !== "accept" &&
            next.payment.status !== known.payment.status;
          return isOvertaken ? { payment: next.payment } : next;
        });
      },
      reload: async () => ({ payment: await reload(deps.db, payment) }),
    },
    { payment, intent },
    trigger,
  );
  if (!progress.intent || !isUnsettled(progress.payment)) return progress;
  const isChallenged = wait?.do === "challenge";
  const recheckMs = trigger === "reconciler" ? wait?.recheckMs : undefined;
  if (recheckMs || isChallenged !== progress.payment.isChallenged) {
    progress.payment = await noteWait(deps.db, progress.payment, { isChallenged, recheckMs });
  }
  const { clientSecret, redirectUrl } = progress.intent;
  const isStillWaiting = isChallenged && progress.payment.status === "pending";
  return isStillWaiting ? { ...progress, challenge: { clientSecret, redirectUrl } } : progress;
}

/** Does one step. No transaction or connection is held while Stripe is called. */
async function perform(
  deps: PaymentDependencies,
  step: Exclude<Step, Wait>,
  known: Knowledge,
  trigger: Trigger,
): Promise<Knowledge | Setback> {
  const { intent, isInherited } = known;
  let { payment } = known;
  const { stripe } = deps;
  const ask = <T>(send: () => Promise<Outcome<T>>) => askStripe(deps, payment.id, step.do, send);

  /** Reads the payment's method during a call, so that the customer waits for only one of the two. */
  async function askAndIdentify<T>(send: () => Promise<Outcome<T>>) {
    const [outcome, method] = await Promise.all([
      ask(send),
      payment.method ?? readMethod(deps, payment),
    ]);
    payment = { ...payment, method };
    return outcome;
  }

  switch (step.do) {
    case "create": {
      const outcome = await askAndIdentify(() =>
        stripe.createIntent(payment.id, payment.stripeParams),
      );
      if (outcome.kind === "ok") {
        return {
          payment: await attachIntent(deps, payment, outcome.value.id),
          intent: ifCurrent(outcome),
          isInherited: outcome.isReplay,
        };
      }
      // The key made an intent for a row that was lost. The token tells whether that one charged.
      if (outcome.kind === "unknown" && outcome.cause === KEY_CONFLICT) {
        return { payment: await giveUp(deps, payment, "token_invalid") };
      }
      if (outcome.kind !== "refused") return outcome.kind;
      return { payment: await giveUp(deps, payment, failureReasonOf(outcome.error)) };
    }

    case "confirm": {
      const outcome = await askAndIdentify(() =>
        stripe.confirmIntent(payment.id, step.intentId, payment.stripeParams),
      );
      if (outcome.kind === "ok") return { payment, intent: ifCurrent(outcome) };
      if (outcome.kind !== "refused") return outcome.kind;
      // Not a failure yet: an earlier send may have charged. The cancel that follows decides.
      const reason = await explainRefusal(deps, payment, outcome.error);
      return { payment: await giveUp(deps, payment, reason), intent };
    }

    case "identify": {
      const mayGoUnnamed =
        intent?.status === "succeeded" &&
        !payment.reviewReason &&
        payment.checks > CHECKS_FOR_A_NAME;
      const method = (await readMethod(deps, payment, intent)) ?? (mayGoUnnamed && UNNAMED_METHOD);
      return method ? { ...known, payment: { ...payment, method } } : "unknown";
    }

    case "accept":
      return { payment: await acceptDebit(deps, payment, DEBIT_RECHECK_MS), intent };

    case "cancel": {
      const outcome = await ask(() => stripe.cancelIntent(payment.id, step.intentId));
      if (outcome.kind === "ok") return { payment, intent: outcome.value };
      if (outcome.kind !== "refused") return outcome.kind;
      if (outcome.error.code !== "payment_intent_unexpected_state") return "unknown";
      // It has moved on, or its bank will not let go of it. Reading it tells which.
      const read = await perform(deps, { ...step, do: "retrieve" }, { payment }, trigger);
      const isStillOpen = typeof read === "object" && read.intent?.status.startsWith("requires_");
      return isStillOpen ? "blocked" : read;
    }

    case "retrieve": {
      const outcome = await ask(() => stripe.retrieveIntent(step.intentId));
      if (outcome.kind === "ok") return { payment, intent: outcome.value, isInherited };
      if (outcome.kind !== "refused") return outcome.kind;
      // A bad key has one alarm for all payments.
      if (outcome.error.code !== "resource_missing") return "blocked";
      if (payment.mode !== deps.config.mode) {
        // Left over from before a switch between the simulator and a test key. Never live.
        return { payment: await settle(deps, payment, { status: "failed" }) };
      }
      await raiseAlarm(deps, {
        kind: "intent_unreadable",
        subject: step.intentId,
        paymentId: payment.id,
        message: `Stripe has no ${step.intentId}. Check that STRIPE_SECRET_KEY is of the same account.`,
      });
      return "blocked";
    }

    case "giveUp":
      return { payment: await giveUp(deps, payment, step.reason), intent };

    case "succeed":
    case "review": {
      if (intent && (step.do === "review" || isInherited)) {
        const mayAdopt = trigger === "request";
        return reviewCharge(deps, payment, intent, { mayAdopt });
      }
      const ending = { status: "succeeded", chargeId: intent?.chargeId } as const;
      return { payment: await settle(deps, payment, ending) };
    }

    case "fail": {
      const { cancelReason, intentId } = payment;
      const mayHaveLostACharge =
        cancelReason === "token_invalid" ||
        (!intentId && (cancelReason === "expired" || cancelReason === "interrupted"));
      const traced = mayHaveLostACharge && (await traceToken(deps, payment));
      return traced || { payment: await settle(deps, payment, { status: "failed" }) };
    }
  }
}

/** A replay is the original reply, and the intent may have moved on since. */
function ifCurrent(outcome: Outcome<Intent> & { kind: "ok" }): Intent | undefined {
  return outcome.isReplay ? undefined : outcome.value;
}

/**
 * The second guard against a lost commit, after the sweep. This payment's token may have paid through
 * an intent that no row knows. "Failed" would then be false, and invite a second charge, so the row
 * takes that intent over. Undefined if there is none.
 */
async function traceToken(
  deps: PaymentDependencies,
  payment: Payment,
): Promise<Knowledge | Setback | undefined> {
  const { db, stripe, installationId } = deps;
  const token = payment.stripeParams.confirm.confirmation_token;
  if (!token) return undefined;
  const use = await askStripe(deps, payment.id, "retrieve_token", () => stripe.findTokenUse(token));
  if (use.kind !== "ok") return "unknown";
  const intentId = use.value;
  if (!intentId || (await findPaymentByIntent(db, intentId))) return undefined;

  const other = await askStripe(deps, payment.id, "retrieve", () =>
    stripe.retrieveIntent(intentId),
  );
  if (other.kind !== "ok") return "unknown";
  const intent = other.value;
  if (intent.installationId !== installationId || intent.status === "canceled") return undefined;
  return { payment: await attachIntent(deps, payment, intentId), intent, isInherited: true };
}
