import { eq, type SQL, sql } from "drizzle-orm";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { keyReused, type ScopedKey } from "../idempotency/key";
import { preconditionFailed, Refusal, unavailable } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import { withLogFields } from "../runtime/log";
import { takeDueRows } from "../runtime/work-list";
import type { Intent } from "../stripe/intent";
import { askStripe } from "./advance";
import { presentReturn, readReturnToken } from "./bank-return";
import { createCharge, type Purchase, planPayment } from "./charge";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { makeHeadStart, takeUnusedHeadStarts } from "./head-start";
import { closeKey, findKeyUse, type HeldKey } from "./keys";
import { type Clues, findJoinedPayment, findLostPayment } from "./lost-keys";
import { failedOutcome, outcomeOf, type PaymentOutcome } from "./outcome";
import { acceptCharge } from "./review";
import { isUnsettled, type Payment, payments } from "./schema";
import { advancePayment, type Progress } from "./steps";
import { findPayment, giveUp, updateUnsettled } from "./transitions";

// A retry is never refused, but one client asking in a loop must not use up the whole shop's rate
// limit at Stripe. Past this it is told "pending" from the row.
const MAX_RUNS_IN_WINDOW = 10;
const RUN_WINDOW_SECONDS = 5;

export function createPayments(deps: PaymentDependencies) {
  const { db, timeline } = deps;
  const share = createSharing<Progress>();
  const runBudget = new RateLimiterMemory({
    points: MAX_RUNS_IN_WINDOW,
    duration: RUN_WINDOW_SECONDS,
  });

  /** Tabs that joined one payment share one run, and do not queue on its key at Stripe. */
  function advanceTogether(payment: Payment, clock: Clock, intent?: Intent): Promise<Progress> {
    return share(payment.id, () => advanceWithinBudget(payment, clock, intent)).result;
  }

  const advanceWithinBudget = (payment: Payment, clock: Clock, intent?: Intent) =>
    withinBudget(payment.id, payment, () =>
      advancePayment(deps, payment, "request", clock, intent),
    );

  /** A debit that is processing is answered from its row, like a payment that is final. */
  async function withinBudget(name: string, payment: Payment, run: () => Promise<Progress>) {
    if (payment.status !== "pending") return { payment };
    return runBudget.consume(name).then(run, (): Progress => ({ payment }));
  }

  /** Stripe cancels a debit only for a short while, if at all. */
  async function stopDebit(payment: Payment, intentId: string, clock: Clock): Promise<Payment> {
    // Before the call, so that whoever finds the intent canceled knows why.
    const stopping = await giveUp(deps, payment, "canceled_by_shop");
    const outcome = await askStripe(deps, payment.id, "cancel", () =>
      deps.stripe.cancelIntent(payment.id, intentId),
    );
    const { payment: latest, setback } = await advancePayment(deps, stopping, "request", clock);
    if (latest.status !== "processing") return latest;
    if (setback || outcome.kind !== "refused") throw unavailable();
    await updateUnsettled(db, latest, sql`true`, { cancelReason: null });
    throw preconditionFailed(
      "debit_under_way",
      "The bank has this debit, and it can no longer be stopped. Refund it once it has arrived.",
    );
  }

  /** For the reconciler: one task for each payment in this state whose check is due. */
  const takeDue = (isInState: SQL) => async (limit: number) => {
    const clock = await deps.sweep();
    const due = await takeDueRows(db, payments, isInState, limit);
    return due.map((payment) => () => {
      timeline.record(payment.id, { kind: "reconciler_check" });
      return withLogFields({ paymentId: payment.id }, () =>
        advancePayment(deps, payment, "reconciler", clock),
      );
    });
  };

  async function findByOrder(orderId: string): Promise<Payment | undefined> {
    const [payment] = await db.select().from(payments).where(eq(payments.orderId, orderId));
    return payment;
  }

  return {
    charge: createCharge(deps, advanceTogether),

    /** Creates the intent that this key's Pay will confirm. Resolves to the id that its order will have. */
    async headStart(scope: ScopedKey, cartId: string, purchase: Purchase): Promise<string> {
      const plan = planPayment(deps, scope, cartId, purchase);
      if (plan.amount > 0) await makeHeadStart(deps, plan);
      return plan.orderId;
    },

    /** A return from the bank proves nothing. Like a webhook, it is only a reason to ask Stripe. */
    async followReturn(token: string, callerIds: string[]) {
      const paymentId = readReturnToken(deps.config, token);
      if (!paymentId) {
        throw new Refusal("NOT_FOUND", "This link is not one of ours.", { reason: "unknown_link" });
      }
      const clock = await deps.sweep();
      const found = await findPayment(db, paymentId);
      // A budget of its own, so that whoever has the link cannot use up the customer's.
      const name = `return ${paymentId}`;
      const progress =
        found &&
        (await share(name, () =>
          withinBudget(name, found, () => {
            timeline.record(paymentId, { kind: "bank_return" });
            return advancePayment(deps, found, "webhook", clock);
          }),
        ).result);
      return presentReturn(paymentId, progress?.payment, callerIds);
    },

    /** For a tab that knows a payment's key but not its input. */
    async resume(held: HeldKey): Promise<PaymentOutcome> {
      const clock = await deps.sweep();
      const found = await findKeyUse(db, held);
      if (found?.refund) throw keyReused();
      if (!found) {
        throw new Refusal("NOT_FOUND", "No payment has this key.", { reason: "unknown_key" });
      }
      return found.payment
        ? outcomeOf(await advanceTogether(found.payment, clock))
        : failedOutcome();
    },

    /** Cancels if Stripe still can, and reports what is true either way. */
    async abandon(held: HeldKey, clues: Clues): Promise<PaymentOutcome> {
      const use = await closeKey(deps, held, await findJoinedPayment(deps, held, clues));
      if (use?.refund) throw keyReused();
      const clock = await deps.sweep();
      const payment = use?.payment ?? (await findLostPayment(deps, held, clues));
      if (!payment) return failedOutcome();
      timeline.record(payment.id, { kind: "abandon", key: held.key });
      if (payment.status !== "pending") return outcomeOf({ payment });
      // Its own run: one that is under way may be stuck in the very call that is to be canceled.
      return outcomeOf(await advanceWithinBudget(await giveUp(deps, payment, "canceled"), clock));
    },

    /**
     * Cancels an order's payment for staff, if Stripe still can. A charge that came first stands,
     * unless it is under review: then it is refunded in full.
     */
    async stop(orderId: string): Promise<Payment | undefined> {
      const clock = await deps.sweep();
      const found = await findByOrder(orderId);
      if (!found || !isUnsettled(found)) return found;
      timeline.record(found.id, { kind: "staff_cancel" });
      if (found.status === "processing" && found.intentId) {
        return stopDebit(found, found.intentId, clock);
      }
      const cancelReason = "canceled_by_shop";
      const stopping =
        (found.reviewReason &&
          (await updateUnsettled(db, found, sql`true`, {
            cancelReason,
            nextCheckAt: sql`now()`,
          }))) ||
        (await giveUp(deps, found, cancelReason));
      const { payment } = await advanceWithinBudget(stopping, clock);
      if (payment.status === "processing" && payment.intentId) {
        return stopDebit(payment, payment.intentId, clock);
      }
      if (payment.status !== "pending" || payment.cancelReason) return payment;
      throw preconditionFailed(
        "refund_refused",
        "Stripe did not refund this charge, as happens during a dispute. The timeline has its reason.",
      );
    },

    /**
     * Cancels a payment whose goods another customer wants. False if its bank is at work on it, so
     * that it cannot end now. A charge that came first stands.
     */
    async releaseHold(orderId: string): Promise<boolean> {
      const clock = await deps.sweep();
      const found = await findByOrder(orderId);
      if (found?.status !== "pending" || found.reviewReason) return true;
      const { payment, intent, setback } = await share(`release ${found.id}`, async () =>
        advanceWithinBudget(await giveUp(deps, found, "hold_released"), clock),
      ).result;
      if (payment.status !== "pending") return true;
      if (setback ? setback === "blocked" : intent) return false;
      throw unavailable();
    },

    /** Makes a paid order of a charge that is under review. */
    async accept(orderId: string): Promise<Payment | undefined> {
      const payment = await findByOrder(orderId);
      return payment && acceptCharge(deps, payment);
    },

    // Apart, so that no number of debits or head starts delays a payment that a customer waits for.
    takeDue: takeDue(sql`${payments.status} = 'pending'`),
    takeDueDebits: takeDue(sql`${payments.status} = 'processing'`),
    takeUnusedHeadStarts: (limit: number) => takeUnusedHeadStarts(deps, limit),
  };
}

export type Payments = ReturnType<typeof createPayments>;
