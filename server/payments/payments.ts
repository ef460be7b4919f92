import { eq, sql } from "drizzle-orm";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { keyReused } from "../idempotency/key";
import { preconditionFailed, Refusal, unavailable } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import { withLogFields } from "../runtime/log";
import { takeDueRows } from "../runtime/work-list";
import { createCharge } from "./charge";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { closeKey, findKeyUse, type HeldKey } from "./keys";
import { type Clues, findJoinedPayment, findLostPayment } from "./lost-keys";
import { failedOutcome, outcomeOf, type PaymentOutcome } from "./outcome";
import { acceptCharge } from "./review";
import { type Payment, payments } from "./schema";
import { advancePayment, type Progress } from "./steps";
import { giveUp, updatePending } from "./transitions";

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
  function advanceTogether(payment: Payment, clock: Clock): Promise<Progress> {
    return share(payment.id, () => advanceWithinBudget(payment, clock)).result;
  }

  async function advanceWithinBudget(payment: Payment, clock: Clock): Promise<Progress> {
    if (payment.status !== "pending") return { payment };
    return runBudget.consume(payment.id).then(
      () => advancePayment(deps, payment, "request", clock),
      () => ({ payment }),
    );
  }

  async function findByOrder(orderId: string): Promise<Payment | undefined> {
    const [payment] = await db.select().from(payments).where(eq(payments.orderId, orderId));
    return payment;
  }

  return {
    charge: createCharge(deps, advanceTogether),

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
      if (found?.status !== "pending") return found;
      timeline.record(found.id, { kind: "staff_cancel" });
      const cancelReason = "canceled_by_shop";
      const stopping =
        (found.reviewReason &&
          (await updatePending(db, found, sql`true`, { cancelReason, nextCheckAt: sql`now()` }))) ||
        (await giveUp(deps, found, cancelReason));
      const { payment } = await advanceWithinBudget(stopping, clock);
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
      if (intent && !setback) return false;
      throw unavailable();
    },

    /** Makes a paid order of a charge that is under review. */
    async accept(orderId: string): Promise<Payment | undefined> {
      const payment = await findByOrder(orderId);
      return payment && acceptCharge(deps, payment);
    },

    /** For the reconciler: one task for each pending payment whose check is due. */
    async takeDue(limit: number) {
      const clock = await deps.sweep();
      const due = await takeDueRows(db, payments, sql`${payments.status} = 'pending'`, limit);
      return due.map((payment) => () => {
        timeline.record(payment.id, { kind: "reconciler_check" });
        return withLogFields({ paymentId: payment.id }, () =>
          advancePayment(deps, payment, "reconciler", clock),
        );
      });
    },
  };
}

export type Payments = ReturnType<typeof createPayments>;
