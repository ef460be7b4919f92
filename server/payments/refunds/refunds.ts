import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { explainRefundFailure } from "@/lib/refund-failures";
import { takeDueRows } from "../../db/due";
import { onlyRow } from "../../db/sql";
import { keyReused } from "../../idempotency/key";
import type { KeyedContext } from "../../idempotency/middleware";
import { withLogFields } from "../../log";
import { preconditionFailed, Refusal, unavailable } from "../../refusal";
import type { PaymentDependencies } from "../dependencies";
import { closeKey, type HeldKey } from "../keys";
import { type Payment, payments, type Refund, refunds } from "../schema";
import { nextRefundStep } from "./next-step";
import { type RefundRequest, startRefund } from "./start";
import { advanceRefund, syncRefunds } from "./steps";
import { reloadRefund, settleUnsent } from "./transitions";

export const refundAnswerSchema = z.object({
  refundId: z.string(),
  status: z.enum(["succeeded", "pending"]),
  /** On a pending refund that Stripe has accepted. Without it, the outcome is still unknown. */
  isAtStripe: z.literal(true).optional(),
});

type RefundAnswer = z.infer<typeof refundAnswerSchema>;
type RefundOutcome =
  RefundAnswer | { refundId: string | null; status: "failed"; reason: string; message: string };

export function createRefunds(deps: PaymentDependencies) {
  const { db, timeline } = deps;

  const withPayment = (refundId: string) =>
    db
      .select({ payment: payments, refund: refunds })
      .from(refunds)
      .innerJoin(payments, eq(payments.id, refunds.paymentId))
      .where(eq(refunds.id, refundId));

  async function requireRefund(refundId: string) {
    const [found] = await withPayment(refundId);
    if (found) return found;
    throw new Refusal("NOT_FOUND", "That refund was not found.", { reason: "unknown_refund" });
  }

  async function outcomeAfterAdvancing(payment: Payment, refund: Refund): Promise<RefundOutcome> {
    return outcomeOf((await advanceRefund(deps, payment, refund, "request")).refund);
  }

  return {
    /** The body of the keyed mutation. A failed refund is thrown, as a 402. */
    async create(
      ctx: Pick<KeyedContext, "request" | "transaction">,
      input: RefundRequest,
    ): Promise<RefundAnswer> {
      const { payment, refund } = await ctx.transaction((tx) =>
        startRefund(deps, tx, ctx.request, input),
      );
      timeline.record(payment.id, {
        kind: "refund_attempt",
        key: ctx.request.key,
        refundId: refund.id,
      });
      const outcome = await outcomeAfterAdvancing(payment, refund);
      if (outcome.status !== "failed") return outcome;
      throw new Refusal("PAYMENT_REQUIRED", outcome.message, { reason: outcome.reason });
    },

    /** A refund that has started cannot be stopped. A key that has none can never start one. */
    async abandon(held: HeldKey): Promise<RefundOutcome> {
      const use = await closeKey(deps, held);
      if (use?.payment && use.refund) return outcomeAfterAdvancing(use.payment, use.refund);
      if (use?.payment) throw keyReused();
      return {
        refundId: null,
        status: "failed",
        reason: "canceled",
        message: "No refund was made.",
      };
    },

    /** From the row alone. The reconciler and webhooks keep a pending one up to date. */
    get: async (refundId: string) => outcomeOf((await requireRefund(refundId)).refund),

    /** Staff's decision on a refund that is past resending: free its amount, if Stripe has none. */
    async writeOff(refundId: string): Promise<RefundOutcome> {
      const found = await requireRefund(refundId);
      const { payment } = found;
      if (found.refund.status !== "pending") return outcomeOf(found.refund);
      if (nextRefundStep({ refund: found.refund, isLookedUp: true }, new Date()) !== "askStaff") {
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
      const due = await takeDueRows(db, refunds, sql`${refunds.status} = 'pending'`, limit);
      return due.map(
        ({ id, paymentId }) =>
          () =>
            withLogFields({ paymentId, refundId: id }, async () => {
              const { payment, refund } = onlyRow(await withPayment(id));
              await advanceRefund(deps, payment, refund, "reconciler");
            }),
      );
    },
  };
}

function outcomeOf({ id: refundId, status, stripeRefundId, failureReason }: Refund): RefundOutcome {
  if (status === "failed") {
    const message = `Nothing went back to the card. ${explainRefundFailure(failureReason)}`;
    return { refundId, status, reason: "refund_failed", message };
  }
  return status === "pending" && stripeRefundId
    ? { refundId, status, isAtStripe: true }
    : { refundId, status };
}
