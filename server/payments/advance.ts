import { setTimeout as sleep } from "node:timers/promises";
import type { PaymentDependencies } from "./dependencies";
import { nextStep } from "./next-step";
import type { Payment } from "./schema";
import { type Knowledge, perform, type Setback } from "./steps";
import { reload } from "./transitions";

export interface Progress {
  payment: Payment;
  /** Present when it is the customer's turn, for 3-D Secure. */
  clientSecret?: string;
  /** Present when the run ended for want of an answer from Stripe. */
  setback?: Setback;
}

/** Only a customer is waiting. The other two are simply called again later. */
export type Driver = "customer" | "reconciler" | "webhook";

/** After this long a waiting customer is told "pending", and asks again. */
const PATIENCE_MS = 3_000;
/** More would only add to the load on a Stripe that is down or limiting us. */
const MAX_UNKNOWN_OUTCOMES = 3;
/** The longest honest path is far shorter. This ends a run if Stripe contradicts itself. */
const MAX_STEPS = 24;

/**
 * Takes a payment as far as it can go now. It needs no lock: any number of callers may run it at
 * once, and it can be interrupted at any line.
 */
export async function advance(
  deps: PaymentDependencies,
  payment: Payment,
  driver: Driver,
): Promise<Progress> {
  const deadline = performance.now() + PATIENCE_MS;
  let known: Knowledge = { payment };
  let setbacks = 0;
  let unknownOutcomes = 0;

  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = nextStep(known.payment, known.intent, new Date());
    // A webhook reports what has happened. It never causes a charge.
    const isOffLimits = driver === "webhook" && (step.do === "create" || step.do === "confirm");
    if (step.do === "stop" || isOffLimits) return { payment: known.payment };
    if (step.do === "challenge") {
      return { payment: known.payment, clientSecret: known.intent?.clientSecret };
    }

    const result = await perform(deps, step, known);
    if (typeof result === "object") {
      known = result;
      continue;
    }

    if (result === "unknown") unknownOutcomes++;
    const pauseMs = 100 * 2 ** setbacks++ * (0.5 + Math.random() / 2);
    const shouldRetry =
      driver === "customer" &&
      result !== "blocked" &&
      unknownOutcomes < MAX_UNKNOWN_OUTCOMES &&
      performance.now() + pauseMs < deadline;
    if (shouldRetry) await sleep(pauseMs);
    // Someone else may have got further meanwhile, and the intent must be read afresh.
    known = { payment: await reload(deps.db, payment) };
    if (!shouldRetry) return { payment: known.payment, setback: result };
  }
  return { payment: known.payment, setback: "unknown" };
}
