import type Stripe from "stripe";

export type ErrorBody = Stripe.PaymentIntent.LastPaymentError & { message: string };
type Details = Omit<Partial<ErrorBody>, "message">;

/** A refusal that Stripe would send as `{ error: body }`. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: ErrorBody,
  ) {
    super(body.message);
  }
}

export function invalidRequest(message: string, details: Details = {}, status = 400): ApiError {
  return new ApiError(status, { type: "invalid_request_error", message, ...details });
}

/** An id in the path is a 404; an id given in `param` is a 400. */
export function noSuch(kind: string, id: string, param?: string): ApiError {
  const details = { code: "resource_missing", param: param ?? "id" };
  return invalidRequest(`No such ${kind}: '${id}'`, details, param ? 400 : 404);
}

export function cardError(message: string, details: Details): ApiError {
  return new ApiError(402, { type: "card_error", message, ...details });
}
