import type { z } from "zod";
import { type ApiError, invalidRequest } from "./errors";

export type RawParams = Record<string, unknown>;

// Stripe accepts these. Ignoring one would let a test pass on behaviour that is not there.
const NOT_MODELLED = new Set([
  "amount_details",
  "amount_to_confirm",
  "application_fee_amount",
  "currency",
  "customer",
  "customer_account",
  "delivery_success",
  "error_on_requires_action",
  "expand",
  "hooks",
  "instructions_email",
  "mandate",
  "mandate_data",
  "off_session",
  "on_behalf_of",
  "origin",
  "payment_details",
  "payment_method_data",
  "payment_method_options",
  "radar_options",
  "refund_application_fee",
  "reverse_transfer",
  "transfer_data",
]);

/** Validates form parameters, and words the first problem as Stripe would. */
export function parseParams<T>(schema: z.ZodType<T>, params: RawParams): T {
  const result = schema.safeParse(params, { reportInput: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  throw issue ? toApiError(issue) : result.error;
}

function toApiError(issue: z.core.$ZodIssue): ApiError {
  if (issue.code === "unrecognized_keys") {
    return unknownParam(paramName([...issue.path, ...issue.keys.slice(0, 1)]));
  }
  const param = paramName(issue.path);
  if (issue.input === undefined) {
    return invalidRequest(`Missing required param: ${param}.`, {
      code: "parameter_missing",
      param,
    });
  }
  const code = issue.message === NOT_AN_INTEGER ? "parameter_invalid_integer" : undefined;
  return invalidRequest(`Invalid ${param}: ${issue.message}`, { code, param });
}

export const NOT_AN_INTEGER = "must be a non-negative integer";

function unknownParam(param: string): ApiError {
  if (param === "payment_method_types") {
    const message = `${param} is no longer supported. Use allowed_payment_method_types.`;
    return invalidRequest(message, { code: "payment_method_types_no_longer_supported", param });
  }
  if (NOT_MODELLED.has(param)) {
    return invalidRequest(`The simulator does not model the parameter ${param}.`, { param });
  }
  return invalidRequest(`Received unknown parameter: ${param}`, {
    code: "parameter_unknown",
    param,
  });
}

function paramName([first, ...rest]: PropertyKey[]): string {
  return String(first) + rest.map((key) => `[${String(key)}]`).join("");
}
