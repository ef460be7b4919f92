import type { RawParams } from "../api/parse-params";
import type { Endpoint } from "../api/routes";
import { looksLikeCardNumber } from "../api/test-cards";
import type { Effect } from "./faults";

export type LoggedRequest = {
  endpoint: Endpoint;
  method: string;
  path: string;
  idempotencyKey: string | null;
  /** As on the wire, so numbers and booleans are text. */
  params: RawParams;
  /** Null until answered. A dropped reply has the status that the caller never saw. */
  status: number | null;
  replayed: boolean;
  fault: Effect | null;
  requestId: string;
  /** Arrival in epoch milliseconds, on the real clock. */
  at: number;
};

const SECRET_FIELDS = ["number", "cvc", "iban", "account_number"];

export function withoutNumbers(params: RawParams): RawParams {
  const redact = (key: string, value: unknown) =>
    SECRET_FIELDS.includes(key) || (typeof value === "string" && looksLikeCardNumber(value))
      ? "[redacted]"
      : value;
  return JSON.parse(JSON.stringify(params, redact));
}
