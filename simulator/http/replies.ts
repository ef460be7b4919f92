import { ApiError, invalidRequest } from "../api/errors";
import type { Effect } from "../controls/faults";

export type Reply = {
  status: number;
  body: string;
  /** A null removes a header that replies usually have. */
  headers?: Record<string, string | null>;
};

export function jsonReply(status: number, value: object): Reply {
  return { status, body: JSON.stringify(value) };
}

export function errorReply({ status, body }: ApiError, headers?: Reply["headers"]): Reply {
  return { ...jsonReply(status, { error: body }), headers };
}

/** Turns a thrown refusal into its reply. Any other error is a bug, and stays thrown. */
export function orRefusal<T>(run: () => T): T | Reply {
  try {
    return run();
  } catch (error) {
    if (error instanceof ApiError) return errorReply(error);
    throw error;
  }
}

export function serverError(status: number, message: string): Reply {
  return errorReply(new ApiError(status, { type: "api_error", message }));
}

export function unauthorized(message: string): Reply {
  return errorReply(invalidRequest(message, {}, 401));
}

export function forbidden(permission: string): Reply {
  const message = `The provided key lacks the ${permission} permission for this endpoint.`;
  return errorReply(invalidRequest(message, {}, 403));
}

export const INTERNAL_ERROR = serverError(500, "An unknown error occurred.");

export const RATE_LIMITED = errorReply(
  invalidRequest("Request rate limit exceeded.", { code: "rate_limit" }, 429),
  { "Stripe-Rate-Limited-Reason": "endpoint-rate" },
);

export const KEY_IN_USE = errorReply(
  invalidRequest(
    "Another request with this idempotency key is in progress. Try again later.",
    { code: "idempotency_key_in_use" },
    409,
  ),
  { "Stripe-Should-Retry": "true" },
);

/** The faults that answer before the key is looked up, so that nothing runs or is stored. */
export const FAULT_REPLIES: Partial<Record<Effect, Reply>> = {
  rate_limit: RATE_LIMITED,
  key_in_use: KEY_IN_USE,
  lock_timeout: errorReply(
    invalidRequest("Another request is using this object.", { code: "lock_timeout" }, 429),
    { "Stripe-Should-Retry": "true", "Request-Id": null },
  ),
  unauthorized: unauthorized("Invalid API Key provided."),
  bad_parameter: errorReply(
    invalidRequest("Received an unknown parameter.", {
      code: "parameter_unknown",
      param: "example",
    }),
  ),
  unavailable: serverError(503, "The service is temporarily unavailable."),
  html_502: {
    status: 502,
    body: "<html><body><h1>502 Bad Gateway</h1></body></html>",
    headers: { "Content-Type": "text/html", "Request-Id": null, "Stripe-Version": null },
  },
};
