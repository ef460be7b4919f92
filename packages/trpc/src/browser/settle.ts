import { readAnswer, readError } from "./reply.ts";
import { type Call, isTooOldToSend, mustAbandon, nextStep } from "./retry-policy.ts";
import type {
  Answer,
  Attempt,
  Environment,
  Failure,
  Outcome,
  Transport,
  UnsettledPhase,
} from "./types.ts";
import { type Pacer, unlessAborted } from "./waiting.ts";

interface Progress<Input> {
  pacer: Pacer;
  isFirstSend: boolean;
  onPhase(phase: UnsettledPhase): void;
  onChange(attempt: Attempt<Input>): void;
}

/**
 * Asks the server about one attempt until its outcome is certain. There is no retry limit, since
 * giving up would mean guessing. Undefined means that the transport has no call left to ask with.
 * Rejects only when the pacer's signal aborts.
 */
export async function settle<Input, Output extends Answer>(
  environment: Environment<Input, Output>,
  initial: Attempt<Input>,
  { pacer, isFirstSend, onPhase, onChange }: Progress<Input>,
): Promise<Outcome<Output> | undefined> {
  const { clock, timings } = environment;
  let attempt = initial;
  let call: Call = isFirstSend ? "first-send" : "follow-up";
  let abandonedOver: Failure | undefined;
  let lastChallenge: string | undefined;

  function abandon(failure?: Failure) {
    abandonedOver = failure;
    attempt = { ...attempt, abandoning: true };
    onChange(attempt);
  }

  for (; ; call = "follow-up") {
    const now = clock.now();
    if (mustAbandon(attempt, now, timings)) call = "abandon";
    const isTooOld = isTooOldToSend(attempt, now, timings);
    const request = requestFor(environment.transport, attempt, call, isTooOld);
    if (!request) return undefined;
    const reply = await pacer
      .try(request)
      .then(readAnswer, (error) => readError(error, clock.now()));
    pacer.signal.throwIfAborted();
    // A rate limit says nothing about a payment that has reached the bank, and must not cancel it.
    const canAbandon = environment.transport.abandon !== undefined && !attempt.challenged;
    const step = nextStep(call, reply, canAbandon);

    if (step.next === "end") {
      return abandonedOver ? failedOver(abandonedOver, step.outcome) : step.outcome;
    }
    if (step.next === "retry") {
      onPhase(step.phase);
      await pacer.pause(step.retryAfterMs);
    } else if (step.next === "abandon") {
      abandon(step.refusal);
      onPhase("confirming");
    } else {
      if (environment.transport.resume && !attempt.challenged) {
        attempt = { ...attempt, challenged: true };
        onChange(attempt);
      }
      onPhase("challenge");
      const end = await unlessAborted(pacer.signal, () =>
        environment.challenge(step.clientSecret, pacer.signal, step.answer),
      ).catch(() => "unavailable");
      pacer.signal.throwIfAborted();
      if (end === "canceled") abandon({ kind: "canceled" });
      onPhase(end === "canceled" ? "canceling" : "confirming");
      // A challenge that cannot open, or that changes nothing, must not spin.
      if (end !== "canceled" && lastChallenge === step.clientSecret) await pacer.pause();
      lastChallenge = step.clientSecret;
    }
  }
}

/** After these the customer's statement may show a charge and its return. */
const REASONS_WITH_A_CHARGE: unknown[] = ["refunded", "canceled_at_bank"];

/** Explains a failure by why the tab gave up, unless that would deny a charge. */
export function failedOver<Output>(cause: Failure, outcome: Outcome<Output>): Outcome<Output> {
  return "failure" in outcome && !REASONS_WITH_A_CHARGE.includes(outcome.failure.reason)
    ? { failure: cause }
    : outcome;
}

function requestFor<Input, Output extends Answer>(
  transport: Transport<Input, Output>,
  { key, input, subject, account }: Attempt<Input>,
  call: Call,
  isTooOld: boolean,
): ((signal: AbortSignal) => Promise<Output>) | undefined {
  const abandon = transport.abandon?.bind(transport);
  if (call === "abandon")
    return abandon && ((signal) => abandon(key, signal, subject, input, account));
  const resume = transport.resume?.bind(transport);
  if (input === undefined || isTooOld) return resume && ((signal) => resume(key, signal, account));
  return (signal) => transport.send({ ...input, idempotencyKey: key }, signal, account);
}
