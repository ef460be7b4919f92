import { getTRPCErrorFromUnknown } from "@trpc/server";
import { sql } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import { fromNow } from "../db/sql";
import { preconditionFailed, unavailable } from "../refusal";
import { repaidBy } from "../stripe/dispute";
import type { Intent } from "../stripe/intent";
import { askStripe, type Setback } from "./advance";
import { raiseAlarm } from "./alarms";
import type { PaymentDependencies } from "./dependencies";
import { syncDispute } from "./disputes";
import { readMethod } from "./identify";
import { isExact } from "./next-step";
import { listStripeRefunds } from "./refunds/steps";
import { recordStripeRefunds } from "./refunds/transitions";
import { isBeingReturned, type Payment, payments } from "./schema";
import { reload, settle, updateUnsettled } from "./transitions";

// A charge that cannot simply become a paid order: it was forgotten, or is not what was ordered.
// Its payment stays pending, and its cart frozen, until it is adopted, accepted or refunded.

/** Events bring the news about a charge that waits for staff, and Stripe meters reads. */
const RECHECK_MS = 24 * 3_600_000;

type Reviewed = { payment: Payment; intent?: Intent } | Setback;

/** Undefined if Stripe could not be read. */
async function readReversals(deps: PaymentDependencies, payment: Payment, intent: Intent) {
  const [refunds, listed] = await Promise.all([
    listStripeRefunds(deps, payment),
    askStripe(deps, payment.id, "list_disputes", () => deps.stripe.listDisputes(intent.id)),
  ]);
  if (!refunds || listed.kind !== "ok") return undefined;
  const disputes = listed.value.items;
  const returned = [
    ...refunds.filter((it) => it.status !== "failed").map((it) => it.amount),
    ...disputes.map(repaidBy),
  ].reduce((sum, amount) => sum + amount, 0);
  return { refunds, disputes, isReturned: returned >= intent.amount };
}

/**
 * `mayAdopt` when the customer is asking. A job never makes a sale of a forgotten charge: after a
 * restore its goods may have been shipped, and a copy of the database would mail real customers.
 */
export async function reviewCharge(
  deps: PaymentDependencies,
  payment: Payment,
  intent: Intent,
  { mayAdopt }: { mayAdopt: boolean },
): Promise<Reviewed> {
  const reversals = await readReversals(deps, payment, intent);
  if (!reversals) return "unknown";
  const { chargeId } = intent;
  if (reversals.isReturned) {
    const ending = { status: "failed", cancelReason: "refunded", chargeId } as const;
    return { payment: await settle(deps, payment, ending) };
  }
  const { reviewReason, cancelReason } = payment;
  if (reviewReason && cancelReason === "canceled_by_shop")
    return returnCharge(deps, payment, intent);

  const hasReversals = reversals.refunds.length + reversals.disputes.length > 0;
  const isClean = isExact(payment, intent) && !hasReversals;
  if (isClean && (!reviewReason || (reviewReason === "forgotten" && mayAdopt))) {
    try {
      return { payment: await settle(deps, payment, { status: "succeeded", chargeId }) };
    } catch (error) {
      // Its goods, its code or its credit have gone since.
      if (getTRPCErrorFromUnknown(error).code !== "PRECONDITION_FAILED") throw error;
    }
  }
  return holdForStaff(deps, payment, intent, hasReversals && !mayAdopt);
}

async function holdForStaff(
  deps: PaymentDependencies,
  payment: Payment,
  intent: Intent,
  isNews: boolean,
) {
  const held = await updateUnsettled(deps.db, payment, sql`true`, {
    // Also for a debit that was processing, since staff see only pending payments as under review.
    status: "pending",
    reviewReason: payment.reviewReason ?? "mismatch",
    nextCheckAt: fromNow(RECHECK_MS),
    // A refund's or a dispute's event now counts as handled, so `settle` must refuse earlier reviews.
    checks: sql`${payments.checks} + ${Number(isNews)}`,
  });
  if (held?.reviewReason === "mismatch") {
    await raiseAlarm(deps, {
      kind: "wrong_amount",
      subject: payment.id,
      paymentId: payment.id,
      message: `Stripe charged ${formatMoney(intent.amount, intent.currency)} (${intent.id}), which does not match its order of ${formatMoney(payment.amount, payment.currency)} through Stripe.`,
    });
  }
  return "blocked" as const;
}

async function returnCharge(
  deps: PaymentDependencies,
  payment: Payment,
  intent: Intent,
): Promise<Reviewed> {
  const outcome = await askStripe(deps, payment.id, "refund", () =>
    deps.stripe.refundInFull(intent.id),
  );
  if (outcome.kind === "busy" || outcome.kind === "unknown") return outcome.kind;
  const isMade =
    outcome.kind === "ok"
      ? outcome.value.status !== "failed"
      : outcome.error.code === "charge_already_refunded";
  if (isMade) return { payment, intent };
  // As during a dispute. The decision goes back to staff, and the timeline has Stripe's reason.
  await updateUnsettled(deps.db, payment, isBeingReturned, { cancelReason: null });
  return "blocked";
}

/** Staff's decision to deliver the order, whatever the stock says. Its refunds and disputes follow. */
export async function acceptCharge(deps: PaymentDependencies, payment: Payment): Promise<Payment> {
  const { intentId, id } = payment;
  if (payment.status !== "pending" || !payment.reviewReason || !intentId) return payment;
  const outcome = await askStripe(deps, id, "retrieve", () => deps.stripe.retrieveIntent(intentId));
  if (outcome.kind !== "ok") throw unavailable();
  const intent = outcome.value;
  if (intent.status !== "succeeded") {
    throw preconditionFailed("not_paid", "The bank has not confirmed this payment yet.");
  }
  if (intent.amount !== payment.amount || intent.currency !== payment.currency) {
    throw preconditionFailed("wrong_amount", "Stripe charged another amount. Refund it instead.");
  }
  const reversals = await readReversals(deps, payment, intent);
  if (!reversals) throw unavailable();
  if (reversals.isReturned) {
    await reviewCharge(deps, payment, intent, { mayAdopt: false });
    return reload(deps.db, payment);
  }

  deps.timeline.record(id, { kind: "staff_accept" });
  const method = payment.method ?? (await readMethod(deps, payment, intent));
  if (!method) throw unavailable();
  const ending = { status: "succeeded", chargeId: intent.chargeId, isAccepted: true } as const;
  // One commit, or a top-up's credit could be spent, or kept for good, before its refund took it back.
  const settled = await deps.db.transaction(async (db) => {
    const row = await settle({ ...deps, db }, { ...payment, method }, ending);
    if (row.status === "succeeded") {
      await recordStripeRefunds({ ...deps, db }, row, reversals.refunds);
    }
    return row;
  });
  if (settled.status === "pending" && settled.checks !== payment.checks) {
    return acceptCharge(deps, settled);
  }
  if (settled.status !== "succeeded") return settled;
  for (const dispute of reversals.disputes) await syncDispute(deps, settled, dispute.id);
  return settled;
}
