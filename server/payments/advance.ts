import { setTimeout as sleep } from "node:timers/promises";
import { inSpan } from "../runtime/telemetry";
import type { Outcome } from "../stripe/outcome";
import { describeOutcome } from "../stripe/outcome";
import type { Timeline } from "./timeline";

/** Why a step made no progress. `blocked` means that an immediate retry is useless. */
export type Setback = "busy" | "unknown" | "blocked";

/** Only a request retries, since someone is waiting. The others run again later. */
export type Trigger = "request" | "reconciler" | "webhook";

/** The rules for one way of moving money. `Known` is its row, and what Stripe last said about it. */
export interface Protocol<Known> {
  /** Does the next step. Undefined when there is none for the server to do now. */
  step(known: Known): Promise<Known | Setback> | undefined;
  /** The row as it now stands, with nothing known from Stripe. */
  reload(): Promise<Known>;
}

/** After this long a waiting client is told "pending", and asks again. */
const PATIENCE_MS = 3_000;
/** More would only add to the load on a Stripe that is down or limiting us. */
const MAX_UNKNOWN_OUTCOMES = 3;
/** Far above any real run. It ends the loop if Stripe's answers contradict each other. */
const MAX_STEPS = 24;

/**
 * Takes a payment or a refund as far as it can go now. It needs no lock: any number of callers may
 * run it at once, and it can be interrupted at any line. `setback` says why it could not finish.
 */
export async function advance<Known extends object>(
  protocol: Protocol<Known>,
  initial: Known,
  trigger: Trigger,
): Promise<Known & { setback?: Setback }> {
  const deadline = performance.now() + PATIENCE_MS;
  let known = initial;
  let setbacks = 0;
  let unknownOutcomes = 0;

  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const result = await protocol.step(known);
    if (result === undefined) return known;
    if (typeof result === "object") {
      known = result;
      continue;
    }

    if (result === "unknown") unknownOutcomes++;
    const pauseMs = 100 * 2 ** setbacks++ * (0.5 + Math.random() / 2);
    const shouldRetry =
      trigger === "request" &&
      result !== "blocked" &&
      unknownOutcomes < MAX_UNKNOWN_OUTCOMES &&
      performance.now() + pauseMs < deadline;
    if (shouldRetry) await sleep(pauseMs);
    // Someone else may have got further meanwhile, and Stripe must be read afresh.
    known = await protocol.reload();
    if (!shouldRetry) return { ...known, setback: result };
  }
  return { ...known, setback: "unknown" };
}

/** One call to Stripe on a payment's behalf, noted on its timeline. */
export async function askStripe<T>(
  { timeline }: { timeline: Timeline },
  paymentId: string,
  call: string,
  send: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const outcome = await inSpan(`stripe.${call}`, { paymentId }, send);
  timeline.record(paymentId, {
    kind: "stripe_call",
    call,
    outcome: describeOutcome(outcome),
    stripeRequestId: outcome.requestId,
  });
  return outcome;
}
