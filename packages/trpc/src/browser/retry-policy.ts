import type { Reply } from "./reply.ts";
import type { Answer, Attempt, Failure, Outcome, UnsettledPhase } from "./types.ts";

export const DEFAULT_TIMINGS = {
  /** Well above the 5 s for which the server holds a duplicate. Also bounds tokenizing. */
  tryTimeoutMs: 15_000,
  /** A wallet's payment sheet waits for a person, not for a network. */
  collectTimeoutMs: 5 * 60_000,
  firstBackoffMs: 500,
  maxBackoffMs: 10_000,
  /** A proxy's "Retry-After: 86400" must not keep a customer from their receipt for a day. */
  maxRetryAfterMs: 60_000,
  /** How long after the click an attempt is still sent. Far less than a key is kept for. */
  resendWindowMs: 15 * 60_000,
};

export type Timings = typeof DEFAULT_TIMINGS;

/** Doubles with each retry. The upper half is random, so that an outage ends without a stampede. */
export function retryDelayMs(
  retry: { count: number; retryAfterMs?: number; random: number },
  timings: Timings,
): number {
  const ceilingMs = Math.min(timings.firstBackoffMs * 2 ** retry.count, timings.maxBackoffMs);
  const floorMs = Math.max(
    ceilingMs / 2,
    Math.min(retry.retryAfterMs ?? 0, timings.maxRetryAfterMs),
  );
  return floorMs + (retry.random * ceilingMs) / 2;
}

export function isTooOldToSend(attempt: Attempt<unknown>, now: number, timings: Timings): boolean {
  // The absolute value keeps a clock that was set back from making an old attempt young.
  return Math.abs(now - attempt.startedAt) > timings.resendWindowMs;
}

/** A customer can be at their bank for longer than a request is resent, and must not be cut off. */
export function mustAbandon(attempt: Attempt<unknown>, now: number, timings: Timings): boolean {
  if (attempt.abandoning) return true;
  return !attempt.challenged && isTooOldToSend(attempt, now, timings);
}

/** `first-send` is known only to the page that made the key: a restored attempt may have left. */
export type Call = "first-send" | "follow-up" | "abandon";

export type Step<Output> =
  | { next: "end"; outcome: Outcome<Output> }
  | { next: "challenge"; clientSecret: string; answer: Output }
  | { next: "abandon"; refusal: Failure }
  | { next: "retry"; phase: UnsettledPhase; retryAfterMs?: number };

/** The whole policy: what to do about the reply to a call. Only `end` drops the key. */
export function nextStep<Output extends Answer>(
  call: Call,
  reply: Reply<Output>,
  canAbandon = true,
): Step<Output> {
  switch (reply.kind) {
    case "succeeded":
      return { next: "end", outcome: { answer: reply.answer } };
    case "failed":
      return { next: "end", outcome: { failure: reply.failure } };
    case "unfinished":
      return reply.answer.clientSecret && call !== "abandon"
        ? { next: "challenge", clientSecret: reply.answer.clientSecret, answer: reply.answer }
        : { next: "retry", phase: "confirming" };
    case "unknown":
      return { next: "retry", phase: "retrying", retryAfterMs: reply.retryAfterMs };
    case "refused":
      return afterRefusal(call, reply, canAbandon);
  }
}

function afterRefusal(
  call: Call,
  reply: Extract<Reply<never>, { kind: "refused" }>,
  canAbandon: boolean,
): Step<never> {
  const { httpStatus, final, failure, retryAfterMs } = reply;
  // A refused first send proves that nothing happened, since any copy of it is refused alike. A
  // rate limit is the exception: it can let in the copy that a duplicated tab sent meanwhile.
  const provesNoEffect = call === "first-send" && httpStatus !== 429;
  if (provesNoEffect || (final && call !== "abandon")) return { next: "end", outcome: { failure } };
  if (httpStatus === 401) return { next: "retry", phase: "signed-out" };
  // With nothing else to ask, a rate limit is waited out. Any other refusal would only be repeated.
  if (call === "abandon" || (!canAbandon && httpStatus === 429))
    return { next: "retry", phase: "retrying", retryAfterMs };
  // At once: a Retry-After is about the request that was refused, which is never sent again.
  return { next: "abandon", refusal: failure };
}
