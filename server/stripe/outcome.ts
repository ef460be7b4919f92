import Stripe from "stripe";

/**
 * The result of one call to Stripe. None of these says anything about an earlier send, since the
 * SDK resends after a reset even with retries off.
 */
export type Outcome<Value> = { requestId?: string } & (
  | { kind: "ok"; value: Value; isReplay: boolean }
  /** Stripe will not do this, however often it is asked under this key. */
  | { kind: "refused"; error: StripeProblem }
  /** A request with the same key is running, or the object is locked. Retry shortly. */
  | { kind: "busy" }
  /** It may or may not have happened. */
  | { kind: "unknown"; cause: string }
);

/** The `cause` when a key has been used with other parameters. */
export const KEY_CONFLICT = "key conflict";

export interface StripeProblem {
  status?: number;
  type: string | undefined;
  code: string | undefined;
  declineCode: string | undefined;
  param?: string;
}

export function outcomeOfError(error: unknown): Outcome<never> {
  if (!(error instanceof Stripe.errors.StripeError)) {
    return { kind: "unknown", cause: error instanceof Error ? error.name : "Error" };
  }
  const { statusCode: status = 0, requestId, code, rawType: type, headers } = error;
  if (status === 409 || code === "lock_timeout") return { kind: "busy", requestId };
  if (type === "idempotency_error") return { kind: "unknown", cause: KEY_CONFLICT, requestId };

  const isRejected = [400, 401, 402, 403, 404].includes(status) && code !== "rate_limit";
  // A stored 500 is replayed for a day, so asking again is useless. It may still have charged.
  const isStored500 = status === 500 && headers?.["idempotent-replayed"] === "true";
  if (isRejected || isStored500) {
    return {
      kind: "refused",
      error: { status, type, code, declineCode: error.decline_code, param: error.param },
      requestId,
    };
  }
  return { kind: "unknown", cause: status ? `HTTP ${status}` : error.type, requestId };
}

/** A short summary for logs, with no secrets. */
export function describeOutcome(outcome: Outcome<unknown>): string {
  if (outcome.kind === "ok") return outcome.isReplay ? "replayed" : "ok";
  if (outcome.kind === "unknown") return `unknown (${outcome.cause})`;
  if (outcome.kind === "busy") return "busy";
  return `refused (${outcome.error.code ?? outcome.error.type})`;
}
