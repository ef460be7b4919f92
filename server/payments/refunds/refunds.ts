import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { rulesOf } from "@/lib/payment-methods";
import { explainRefundFailure } from "@/lib/refund-failures";
import { fromNow, onlyRow } from "../../db/sql";
import type { KeyedContext } from "../../idempotency/key";
import { keyReused } from "../../idempotency/key";
import { preconditionFailed, Refusal, unavailable } from "../../refusal";
import { withLogFields } from "../../runtime/log";
import { takeDueRows } from "../../runtime/work-list";
import type { Clock } from "../clock";
import type { PaymentDependencies } from "../dependencies";
import { closeKey, type HeldKey } from "../keys";
import { DEBIT_RECHECK_MS } from "../next-step";
import { type Payment, type Refund, refunds } from "../schema";
import { startIfSwept } from "../sweep";
import { findPayment } from "../transitions";
import { nextRefundStep } from "./next-step";
import {
  findRefundOfKey,
  REFUNDED_IN_FULL,
  type RefundRequest,
  selectWithPayment,
  startRefund,
  underReview,
} from "./start";
import { advanceRefund, syncRefunds } from "./steps";
import { reloadRefund, settleUnsent } from "./transitions";

export const refundAnswer = z.object({
  refundId: z.string(),
  status: z.enum(["succeeded", "pending"]),
  /** On a pending refund that Stripe has accepted. Without it, the outcome is still unknown. */
  isAtStripe: z.literal(true).optional(),
});

type RefundAnswer = z.infer<typeof refundAnswer>;
type RefundOutcome =
  RefundAnswer | { refundId: string | null; status: "failed"; reason: string; message: string };

/** A refund to a bank can be pending for days. After these it is left to events, and read daily. */
const CHECKS_OF_A_BANK_REFUND = 10;

export function createRefunds(deps: PaymentDependencies) {
  const { db, timeline } = deps;

  const withPayment = (refundId: string) => selectWithPayment(db, [refundId]);

  async function requireRefund(refundId: string) {
    const [found] = await withPayment(refundId);
    if (found) return found;
    throw new Refusal("NOT_FOUND", "That refund was not found.", { reason: "unknown_refund" });
  }

  async function outcomeAfterAdvancing(payment: Payment, refund: Refund, clock: Clock) {
    return outcomeOf((await advanceRefund(deps, payment, refund, "request", clock)).refund);
  }

  /** A key with no refund may have had one in a commit that was lost. */
  async function findLostRefund(held: HeldKey, paymentId: string | undefined) {
    const payment = paymentId ? await findPayment(db, paymentId) : undefined;
    if (payment?.status === "pending" && payment.reviewReason) throw underReview();
    const isAtStripe = payment?.status === "succeeded" && payment.intentId;
    if (isAtStripe && (await syncRefunds(deps, payment))) throw unavailable();
    return findRefundOfKey(deps.installationId, db, held);
  }

  return {
    /** The body of the keyed mutation. A failed refund is thrown, as a 402. */
    async create(
      ctx: Pick<KeyedContext, "request" | "transaction">,
      input: RefundRequest,
    ): Promise<RefundAnswer> {
      const { payment, refund, clock } = await startIfSwept(deps, () =>
        ctx.transaction((tx) => startRefund(deps, tx, ctx.request, input)),
      );
      timeline.record(payment.id, {
        kind: "refund_attempt",
        key: ctx.request.key,
        refundId: refund.id,
      });
      const outcome = await outcomeAfterAdvancing(payment, refund, clock);
      if (outcome.status !== "failed") return outcome;
      throw new Refusal("PAYMENT_REQUIRED", outcome.message, { reason: outcome.reason });
    },

    /** A refund that has started cannot be stopped. A key that has none can never start one. */
    async abandon(held: HeldKey, paymentId?: string): Promise<RefundOutcome> {
      const use = await closeKey(deps, held);
      if (use?.payment && !use.refund) throw keyReused();
      const clock = await deps.sweep();
      const { payment, refund } = (use?.refund ? use : await findLostRefund(held, paymentId)) ?? {};
      if (payment && refund) return outcomeAfterAdvancing(payment, refund, clock);
      // The refunds that end a forgotten charge get no rows, and this key's may be one of them.
      const isReturned =
        paymentId && (await findPayment(db, paymentId))?.cancelReason === "refunded";
      const why = isReturned
        ? { reason: "not_paid", message: REFUNDED_IN_FULL }
        : { reason: "canceled", message: "No refund was made." };
      return { refundId: null, status: "failed", ...why };
    },

    /** From the row alone. The reconciler and webhooks keep a pending one up to date. */
    get: async (refundId: string) => outcomeOf((await requireRefund(refundId)).refund),

    /** Staff's decision on a refund that is past resending: free its amount, if Stripe has none. */
    async writeOff(refundId: string): Promise<RefundOutcome> {
      const clock = await deps.sweep();
      const found = await requireRefund(refundId);
      const { payment } = found;
      if (found.refund.status !== "pending") return outcomeOf(found.refund);
      if (nextRefundStep({ refund: found.refund, isLookedUp: true }, clock()) !== "askStaff") {
        throw preconditionFailed(
          "still_in_progress",
          "This refund may still go through by itself.",
        );
      }
      if (await syncRefunds(deps, payment)) throw unavailable();
      await settleUnsent(deps, payment, found.refund, {
        status: "failed",
        failureReason: "written_off",
      });
      return outcomeOf(await reloadRefund(db, refundId));
    },

    /** For the reconciler: one task for each pending refund whose check is due. */
    async takeDue(limit: number) {
      const clock = await deps.sweep();
      const due = await takeDueRows(db, refunds, sql`${refunds.status} = 'pending'`, limit);
      return due.map(
        ({ id, paymentId, checks }) =>
          () =>
            withLogFields({ paymentId, refundId: id }, async () => {
              const { payment, refund } = onlyRow(await withPayment(id));
              await advanceRefund(deps, payment, refund, "reconciler", clock);
              const isAtBank = refund.stripeRefundId && rulesOf(payment.method).flow !== "instant";
              if (!isAtBank || checks < CHECKS_OF_A_BANK_REFUND) return;
              const nextCheckAt = fromNow(DEBIT_RECHECK_MS);
              await db.update(refunds).set({ nextCheckAt }).where(eq(refunds.id, id));
            }),
      );
    },
  };
}

function outcomeOf({ id: refundId, status, stripeRefundId, failureReason }: Refund): RefundOutcome {
  if (status === "failed") {
    const message = `Nothing went back through Stripe. ${explainRefundFailure(failureReason)}`;
    return { refundId, status, reason: "refund_failed", message };
  }
  return status === "pending" && stripeRefundId
    ? { refundId, status, isAtStripe: true }
    : { refundId, status };
}
