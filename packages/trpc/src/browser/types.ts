import type { Timings } from "./retry-policy.ts";
import type { AttemptStore } from "./store.ts";

/** One deliberate try at a keyed mutation, from the click to its final answer. */
export interface Attempt<Input> {
  key: string;
  /** What is being paid for, such as a cart and its contents. */
  subject: string | null;
  startedAt: number;
  /** The email or customer id that it began under, if `lookUp` named one. */
  account?: string;
  /** The exact request. Absent while the card is tokenized, and from an adopted attempt. */
  input?: Input;
  /** The key came from the server: another tab, or a closed one, has the input. */
  adopted?: true;
  /** Its page went away before there was a request to send. A duplicated tab's copy lacks this. */
  interrupted?: true;
  /** Never send again, only ask `abandon` for the outcome. Stored, so it survives a reload. */
  abandoning?: true;
  /** The server has had it, and ends its challenge in time. So it is followed, however old it is. */
  challenged?: true;
}

/** The part of a server answer that the retry policy reads. */
export interface Answer {
  status: string;
  clientSecret?: string;
  reason?: string;
  message?: string;
}

/** How things stand at the server when a page opens. */
export interface Standing {
  /** What a click would pay for now, or null if there is nothing. */
  subject: string | null;
  /** The key of a payment that must be seen to its end before another is offered. */
  liveKey: string | null;
  /** Who is signed in. Each send of an attempt is given the account that it began under. */
  account?: string;
}

/** Each call makes one request, never retries, and rejects as a tRPC client does. */
export interface Transport<Input, Output extends Answer> {
  lookUp(signal: AbortSignal): Promise<Standing>;
  /**
   * Starts a session, for a click when `lookUp` named no account, and resolves to its account. It
   * ends before the request is stored or sent, so that every send has the same scope.
   */
  identify?: ((signal: AbortSignal) => Promise<string>) | undefined;
  send(
    request: Input & { idempotencyKey: string },
    signal: AbortSignal,
    account?: string,
  ): Promise<Output>;
  /** Needed only if `lookUp` can report a live key. */
  resume?(idempotencyKey: string, signal: AbortSignal, account?: string): Promise<Output>;
  /**
   * Without it, an attempt that must not be sent again ends as `unknown`. `subject` is the
   * attempt's own, which may no longer be the one that `lookUp` reports. An adopted one has no `input`.
   */
  abandon?(
    idempotencyKey: string,
    signal: AbortSignal,
    subject: string | null,
    input?: Input,
    account?: string,
  ): Promise<Output>;
}

/** Whether the bank approved is left out on purpose: only the server's word counts. */
export type ChallengeEnd = "finished" | "canceled";

export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  setTimer(callback: () => void, delayMs: number): () => void;
}

export interface Environment<Input, Output extends Answer> {
  transport: Transport<Input, Output>;
  store: AttemptStore<Input>;
  clock: Clock;
  timings: Timings;
  random(): number;
  newKey(): string;
  /** Calls the listener when a retry has become worth making at once. Returns an unsubscribe. */
  onWake(listener: () => void): () => void;
  challenge(clientSecret: string, signal: AbortSignal, answer: Output): Promise<ChallengeEnd>;
}

/** An ending in which it is certain that nothing was charged, or that all of it goes back. */
export interface Failure {
  kind: "not-sent" | "refused" | "canceled";
  message?: string;
  reason?: string;
  fieldErrors?: Record<string, string>;
}

export type Outcome<Output> = { answer: Output } | { failure: Failure };

/** The phases in which a request has left and its outcome is not known. */
export type UnsettledPhase =
  "sending" | "retrying" | "confirming" | "challenge" | "canceling" | "signed-out";

/**
 * `unreachable` is `checking` after a look-up has failed. `unknown` is for a mutation with no
 * `abandon`: nothing more is sent, and it may or may not have had its effect.
 */
export type Phase =
  "checking" | "unreachable" | "ready" | "preparing" | UnsettledPhase | "succeeded" | "unknown";

export interface AttemptState<Output> {
  /** A new attempt can start only in `ready`. */
  phase: Phase;
  key: string | null;
  /** Set in `succeeded`. */
  answer: Output | null;
  /** Why the last attempt ended, until the next one starts. */
  failure: Failure | null;
  /** The success of a stored attempt that was for another subject than the present one. */
  earlierAnswer: Output | null;
}
