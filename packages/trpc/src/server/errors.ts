import { type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";

export interface Refusal {
  code: TRPC_ERROR_CODE_KEY;
  message: string;
  /** What a client finds in `error.data`, beside tRPC's own `code` and `httpStatus`. */
  data: {
    reason?: string;
    /** Every retry under this key gets this same error. */
    final?: true;
    retryAfterSeconds?: number;
  };
}

/** A key that is busy or reused, or a stored refusal. */
export class IdempotencyError extends TRPCError {
  readonly data: Refusal["data"];

  constructor({ code, message, data }: Refusal) {
    super({ code, message });
    this.data = data;
  }
}

export const stillRunning = () =>
  new IdempotencyError({
    code: "CONFLICT",
    message: "A request with this idempotencyKey is still running.",
    data: { reason: "still_running", retryAfterSeconds: 1 },
  });

/** A handler throws this when its own records show that a pruned key had another fingerprint. */
export const keyReused = () =>
  new IdempotencyError({
    code: "UNPROCESSABLE_CONTENT",
    message: "This idempotencyKey was already used for a different request.",
    data: { reason: "key_reused" },
  });

/** Not `instanceof`, because a bundler can make several copies of the class. */
export const isKeyReused = (error: unknown) =>
  (error as Partial<Refusal> | undefined)?.data?.reason === "key_reused";
