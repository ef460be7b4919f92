import type { StripeEvent } from "../stripe/event";
import { type Alarm, raiseAlarm, strayCharge } from "./alarms";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { syncDispute } from "./disputes";
import { recoverIntent } from "./forgotten";
import { syncRefunds } from "./refunds/steps";
import { isUnsettled, type Payment } from "./schema";
import { advancePayment } from "./steps";
import { attachIntent, findPayment, findPaymentByIntent } from "./transitions";

/** Undefined if the event is another app's. A null payment means that it is ours, with no row. */
export async function findPaymentOf(
  { db, installationId }: PaymentDependencies,
  event: StripeEvent,
): Promise<Payment | null | undefined> {
  const payment = await findPaymentByIntent(db, event.intentId);
  if (payment || event.installationId !== installationId) return payment;
  // The event may be ahead of the commit that stores the intent's id.
  return (event.paymentId && (await findPayment(db, event.paymentId))) || null;
}

/** Acts on Stripe's present state, never on the event's copy. False if that could not be read. */
export async function applyEvent(
  deps: PaymentDependencies,
  event: StripeEvent,
  found: Payment | null,
  clock: Clock,
): Promise<boolean> {
  if (event.type.startsWith("payment_intent.")) return applyIntentEvent(deps, event, found, clock);
  if (found?.intentId !== event.intentId) return true;
  // A refund or a dispute can be announced before the charge has been recorded.
  const { payment, setback } = await advancePayment(deps, found, "webhook", clock);
  if (isUnsettled(payment)) return setback === "blocked";
  if (payment.status === "failed") {
    if (event.type === "refund.failed") await raiseAlarm(deps, failedReturn(event, payment));
    return true;
  }
  if (event.type.startsWith("charge.dispute.")) return syncDispute(deps, payment, event.objectId);
  return (await syncRefunds(deps, payment)) === undefined;
}

const failedReturn = ({ objectId, intentId }: StripeEvent, { id }: Payment): Alarm => ({
  kind: "refund_failed",
  subject: objectId,
  paymentId: id,
  message: `A refund of ${intentId} failed, and its order is canceled. Repay the customer from Stripe's dashboard.`,
});

async function applyIntentEvent(
  deps: PaymentDependencies,
  { type, intentId }: StripeEvent,
  found: Payment | null,
  clock: Clock,
): Promise<boolean> {
  const claimsCharge = type === "payment_intent.succeeded";
  let payment = found;

  // Only a lost commit leaves a charged intent that its row does not know.
  if (claimsCharge && payment && !payment.intentId) {
    payment = await attachIntent(deps, payment, intentId);
  }

  const isOwnIntent = payment?.intentId === intentId;
  if (payment && isOwnIntent && type !== "payment_intent.created") {
    const progress = await advancePayment(deps, payment, "webhook", clock);
    if (progress.setback) return progress.setback === "blocked";
    const { status, cancelReason } = progress.payment;
    if (status !== "failed" || cancelReason === "refunded") return true;
  }
  if (!claimsCharge) return true;

  const outcome = await deps.stripe.retrieveIntent(intentId);
  if (outcome.kind !== "ok") return false;
  if (outcome.value.status !== "succeeded") return true;
  if (payment) await raiseAlarm(deps, strayCharge(intentId, payment.id));
  else await recoverIntent(deps, outcome.value);
  return true;
}
