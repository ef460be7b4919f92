import { type Reply, readAnswer, readError } from "./reply";
import { type Call, mustAbandon, nextStep } from "./retry-policy";
import type { Answer, Attempt, Environment, Failure, Outcome, UnsettledPhase } from "./types";
import { type Pacer, unlessAborted } from "./waiting";

interface Progress<Input> {
  pacer: Pacer;
  isFirstSend: boolean;
  onPhase(phase: UnsettledPhase): void;
  onChange(attempt: Attempt<Input>): void;
}

/**
 * Asks the server about one attempt until its outcome is certain. There is no retry limit, since
 * giving up would mean guessing. Rejects only when the pacer's signal aborts.
 */
export async function settle<Input, Output extends Answer>(
  environment: Environment<Input, Output>,
  initial: Attempt<Input>,
  { pacer, isFirstSend, onPhase, onChange }: Progress<Input>,
): Promise<Outcome<Output>> {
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
    if (mustAbandon(attempt, clock.now(), timings)) call = "abandon";
    const reply = await ask(environment, attempt, call, pacer);
    pacer.signal.throwIfAborted();
    const step = nextStep(call, reply);

    if (step.next === "end") {
      return "failure" in step.outcome && abandonedOver ? { failure: abandonedOver } : step.outcome;
    }
    if (step.next === "retry") {
      onPhase(step.phase);
      await pacer.pause(step.retryAfterMs);
    } else if (step.next === "abandon") {
      abandon(step.refusal);
      onPhase("confirming");
    } else {
      onPhase("challenge");
      const end = await unlessAborted(pacer.signal, () =>
        environment.challenge(step.clientSecret, pacer.signal),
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

function ask<Input, Output extends Answer>(
  { transport, clock }: Environment<Input, Output>,
  { key, input, subject }: Attempt<Input>,
  call: Call,
  pacer: Pacer,
): Promise<Reply<Output>> {
  return pacer
    .try((signal) => {
      if (call === "abandon") return transport.abandon(key, signal, subject);
      if (input === undefined) return transport.resume(key, signal);
      return transport.send({ ...input, idempotencyKey: key }, signal);
    })
    .then(readAnswer, (error) => readError(error, clock.now()));
}
