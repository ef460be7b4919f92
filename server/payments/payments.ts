import { eq, sql } from "drizzle-orm";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { z } from "zod";
import type { Database } from "../db/client";
import { takeDueRows } from "../db/due";
import { keyReused } from "../idempotency/key";
import type { KeyedContext } from "../idempotency/middleware";
import { withLogFields } from "../log";
import { Refusal } from "../refusal";
import { createSharing } from "../share-in-flight";
import type { PaymentDependencies } from "./dependencies";
import { describeFailure, paymentFailed } from "./failure";
import { closeKey, findKeyUse, type HeldKey } from "./keys";
import { type Payment, payments } from "./schema";
import { type Purchase, startPayment } from "./start";
import { advancePayment, type Progress } from "./steps";
import { giveUp } from "./transitions";

export const paymentAnswerSchema = z.object({
  orderId: z.string(),
  paymentId: z.string(),
  status: z.enum(["succeeded", "requires_action", "pending"]),
  clientSecret: z.string().optional(),
  hasOtherDetails: z
    .literal(true)
    .optional()
    .describe("The cart already had this payment, and its details are not this request's."),
});

type PaymentAnswer = z.infer<typeof paymentAnswerSchema>;

export type PaymentOutcome =
  | PaymentAnswer
  | {
      orderId: string | null;
      paymentId: string | null;
      status: "failed";
      reason: string;
      message: string;
    };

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
  function advanceTogether(payment: Payment): Promise<Progress> {
    return share(payment.id, () => advanceWithinBudget(payment)).result;
  }

  async function advanceWithinBudget(payment: Payment): Promise<Progress> {
    if (payment.status !== "pending") return { payment };
    return runBudget.consume(payment.id).then(
      () => advancePayment(deps, payment, "request"),
      () => ({ payment }),
    );
  }

  return {
    /**
     * The body of a keyed mutation that takes money. A failed payment is thrown, as a 402.
     * `isAskedFor` must judge a digest by the request alone, or a retry could get another answer.
     */
    async charge(
      ctx: Pick<KeyedContext, "request" | "transaction">,
      describePurchase: (tx: Database) => Promise<Purchase>,
      isAskedFor: (digest: string) => boolean = () => true,
    ): Promise<PaymentAnswer> {
      const started = await ctx.transaction((tx) =>
        startPayment(deps, tx, ctx.request, () => describePurchase(tx)),
      );
      timeline.record(started.id, { kind: "attempt", key: ctx.request.key });
      const progress = await advanceTogether(started);
      const outcome = outcomeOf(progress);
      if (outcome.status === "failed") throw paymentFailed(progress.payment);
      const hasOtherDetails = started.digest !== null && !isAskedFor(started.digest);
      return hasOtherDetails ? { ...outcome, hasOtherDetails } : outcome;
    },

    /** For a tab that knows a payment's key but not its input. */
    async resume(held: HeldKey): Promise<PaymentOutcome> {
      const found = await findKeyUse(db, held);
      if (found?.refund) throw keyReused();
      if (!found) {
        throw new Refusal("NOT_FOUND", "No payment has this key.", { reason: "unknown_key" });
      }
      return found.payment ? outcomeOf(await advanceTogether(found.payment)) : failure();
    },

    /** Cancels if Stripe still can, and reports what is true either way. */
    async abandon(held: HeldKey): Promise<PaymentOutcome> {
      const { payment, refund } = (await closeKey(deps, held)) ?? {};
      if (refund) throw keyReused();
      if (!payment) return failure();
      timeline.record(payment.id, { kind: "abandon", key: held.key });
      // Its own run: one that is under way may be stuck in the very call that is to be canceled.
      return outcomeOf(await advanceWithinBudget(await giveUp(db, payment, "canceled")));
    },

    /** Cancels an order's payment for staff, if Stripe still can. A charge that came first stands. */
    async stop(orderId: string): Promise<Payment | undefined> {
      const [payment] = await db.select().from(payments).where(eq(payments.orderId, orderId));
      if (payment?.status !== "pending") return payment;
      timeline.record(payment.id, { kind: "staff_cancel" });
      return (await advanceWithinBudget(await giveUp(db, payment, "canceled_by_shop"))).payment;
    },

    /** For the reconciler: one task for each pending payment whose check is due. */
    async takeDue(limit: number) {
      const due = await takeDueRows(db, payments, sql`${payments.status} = 'pending'`, limit);
      return due.map((payment) => () => {
        timeline.record(payment.id, { kind: "reconciler_check" });
        return withLogFields({ paymentId: payment.id }, () =>
          advancePayment(deps, payment, "reconciler"),
        );
      });
    },
  };
}

function outcomeOf({ payment, clientSecret }: Progress): PaymentOutcome {
  if (payment.status === "failed") return failure(payment);
  const ids = { orderId: payment.orderId, paymentId: payment.id };
  return clientSecret
    ? { ...ids, status: "requires_action", clientSecret }
    : { ...ids, status: payment.status };
}

function failure(payment?: Payment): PaymentOutcome {
  return {
    orderId: payment?.orderId ?? null,
    paymentId: payment?.id ?? null,
    status: "failed",
    ...describeFailure(payment?.cancelReason ?? null),
  };
}
