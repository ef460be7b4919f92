import type { PaymentMode } from "../config";
import type { Database } from "../db/client";
import type { Logger } from "../log";
import type { StripeGateway } from "../stripe/gateway";
import type { Intent } from "../stripe/intent";
import type { Outcome } from "../stripe/outcome";
import { failureReasonOf } from "./failure";
import type { Step } from "./next-step";
import type { Payment } from "./schema";
import { attachIntent, findPayment, giveUp, type OnSettled, settle } from "./transitions";

export interface PaymentDependencies {
  db: Database;
  stripe: StripeGateway;
  log: Logger;
  installationId: string;
  mode: PaymentMode;
  onSettled: OnSettled;
}

/** What is known about a payment, here and at Stripe. */
export interface Knowledge {
  payment: Payment;
  intent?: Intent;
}

/** Why a step taught nothing. `blocked` means that trying again at once is of no use. */
export type Setback = "busy" | "unknown" | "blocked";

/** Does one step. No transaction or connection is held while Stripe is called. */
export async function perform(
  deps: PaymentDependencies,
  step: Exclude<Step, { do: "stop" | "challenge" }>,
  { payment, intent }: Knowledge,
): Promise<Knowledge | Setback> {
  const { db, stripe, log, onSettled } = deps;

  switch (step.do) {
    case "create": {
      const outcome = await stripe.createIntent(payment.id, payment.stripeParams);
      if (outcome.kind === "ok") {
        return {
          payment: await attachIntent(db, payment, outcome.value.id),
          intent: ifCurrent(outcome),
        };
      }
      if (outcome.kind !== "refused") return outcome.kind;
      log.error({ paymentId: payment.id, ...outcome }, "Stripe refused to create an intent");
      return { payment: await giveUp(db, payment, "provider_error") };
    }

    case "confirm": {
      const outcome = await stripe.confirmIntent(payment.id, step.intentId, payment.stripeParams);
      if (outcome.kind === "ok") return { payment, intent: ifCurrent(outcome) };
      if (outcome.kind !== "refused") return outcome.kind;
      // Not a failure yet: an earlier send may have charged. The cancel that follows decides.
      return { payment: await giveUp(db, payment, failureReasonOf(outcome.error)), intent };
    }

    case "cancel": {
      const outcome = await stripe.cancelIntent(payment.id, step.intentId);
      if (outcome.kind === "ok") return { payment, intent: outcome.value };
      if (outcome.kind !== "refused") return outcome.kind;
      // The intent has succeeded or was cancelled already. Reading it tells which.
      return outcome.error.code === "payment_intent_unexpected_state" ? { payment } : "unknown";
    }

    case "retrieve": {
      const outcome = await stripe.retrieveIntent(step.intentId);
      if (outcome.kind === "ok") return { payment, intent: outcome.value };
      if (outcome.kind !== "refused") return outcome.kind;
      if (payment.mode !== deps.mode && outcome.error.code === "resource_missing") {
        // Left over from before a switch between the simulator and a test key. Never live.
        return { payment: await settle(db, payment, "failed", onSettled) };
      }
      log.error({ paymentId: payment.id, ...outcome }, "Stripe refused to show an intent");
      return "blocked";
    }

    case "giveUp":
      return { payment: await giveUp(db, payment, step.reason), intent };

    case "succeed":
      return { payment: await settle(db, payment, "succeeded", onSettled) };

    case "fail": {
      const doubt = payment.cancelReason === "token_invalid" && (await traceToken(deps, payment));
      return doubt || { payment: await settle(db, payment, "failed", onSettled) };
    }

    case "reportMismatch":
      log.error({ paymentId: payment.id }, "Stripe charged another amount than the payment's");
      return "blocked";
  }
}

/** A replay is the original reply, and the intent may have moved on since. */
function ifCurrent(outcome: Outcome<Intent> & { kind: "ok" }): Intent | undefined {
  return outcome.isReplay ? undefined : outcome.value;
}

/**
 * A used token may have charged this customer under a payment that the database has lost, as
 * after restoring a backup. Then "failed" would be false, and invite a second charge.
 */
async function traceToken(
  { db, stripe, log, installationId }: PaymentDependencies,
  payment: Payment,
): Promise<Setback | undefined> {
  const use = await stripe.findTokenUse(payment.stripeParams.confirm.confirmation_token);
  if (use.kind === "refused") return undefined;
  if (use.kind !== "ok") return use.kind;
  if (!use.value || use.value === payment.intentId) return undefined;

  const other = await stripe.retrieveIntent(use.value);
  if (other.kind !== "ok") return "unknown";
  const { id: intentId, status, paymentId } = other.value;
  const isOurCharge =
    other.value.installationId === installationId && ["succeeded", "processing"].includes(status);
  if (!isOurCharge || !paymentId || (await findPayment(db, paymentId))) return undefined;
  log.error({ paymentId: payment.id, intentId }, "This payment's token paid for an unknown one");
  return "blocked";
}
