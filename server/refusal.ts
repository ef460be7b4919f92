import { type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";

/** What a client finds in `error.data`, beside tRPC's own `code` and `httpStatus`. */
export interface RefusalData {
  /** Names the cause for programs, as the message does for people. */
  reason?: string;
  /** Set by the idempotency middleware: every retry under this key gets this same answer. */
  final?: true;
  /** Also sent as the `Retry-After` header. */
  retryAfterSeconds?: number;
  fieldErrors?: Record<string, string>;
  orderId?: string | null;
  paymentId?: string | null;
}

/** An expected "no", with a message that is fit to show to a customer. */
export class Refusal extends TRPCError {
  readonly data: RefusalData;

  constructor(code: TRPC_ERROR_CODE_KEY, message: string, data: RefusalData) {
    super({ code, message });
    this.data = data;
  }
}

/** Not `instanceof`, because Next gives each of its bundles its own copy of the class. */
export function isRefusal(error: TRPCError): error is Refusal {
  return "data" in error;
}

export function unavailable(): Refusal {
  return new Refusal("SERVICE_UNAVAILABLE", "The shop is briefly unavailable.", {
    reason: "unavailable",
    retryAfterSeconds: 1,
  });
}

export function tooManyRequests(message: string, retryAfterSeconds: number): Refusal {
  const minutes = Math.ceil(retryAfterSeconds / 60);
  const advice = `Try again in ${minutes === 1 ? "a minute" : `${minutes} minutes`}.`;
  return new Refusal("TOO_MANY_REQUESTS", `${message} ${advice}`, {
    reason: "rate_limited",
    retryAfterSeconds,
  });
}

/** A 412. Under a key it is final: the same request will never be tried again. */
export function preconditionFailed(reason: string, message: string): Refusal {
  return new Refusal("PRECONDITION_FAILED", message, { reason });
}

/** A 412 whose causes a form can show beside their fields. */
export function fieldRefusal(
  reason: string,
  fieldErrors: Record<string, string>,
  ...more: string[]
): Refusal {
  const message = [...Object.values(fieldErrors), ...more].join(" ");
  return new Refusal("PRECONDITION_FAILED", message, { reason, fieldErrors });
}
