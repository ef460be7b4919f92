import type { Answer, Failure } from "./types.ts";

/** What one request taught us. */
export type Reply<Output> =
  | { kind: "succeeded"; answer: Output }
  | { kind: "failed"; failure: Failure }
  | { kind: "unfinished"; answer: Output }
  | ErrorReply;

export type ErrorReply = { retryAfterMs?: number } & (
  | { kind: "unknown" }
  | { kind: "refused"; httpStatus: number; final: boolean; failure: Failure }
);

interface ClientError {
  message?: string;
  data?: {
    code?: unknown;
    httpStatus?: unknown;
    final?: unknown;
    retryAfterSeconds?: number;
  } & Omit<Failure, "kind">;
  meta?: { response?: { headers?: Pick<Headers, "get"> } };
}

/** Timed out, still running, and hung up on: the request may yet take effect. */
const INCONCLUSIVE_STATUSES = [408, 409, 499];

export function readAnswer<Output extends Answer>(answer: Output | undefined): Reply<Output> {
  // A captive portal can answer 200 with any JSON it likes.
  if (typeof answer?.status !== "string") return { kind: "unknown" };
  if (answer.status === "pending" || answer.status === "requires_action") {
    return { kind: "unfinished", answer };
  }
  // A debit that the bank has accepted is the key's last answer, although the money is days away.
  if (answer.status === "succeeded" || answer.status === "processing") {
    return { kind: "succeeded", answer };
  }
  if (answer.status !== "failed") return { kind: "unknown" };
  const { message, reason } = answer;
  return { kind: "failed", failure: { kind: "refused", message, reason } };
}

/** Only an error in tRPC's shape is a refusal. A proxy's 4xx page is not. */
export function readError(error: unknown, now: number): ErrorReply {
  const { message, data, meta } = (error ?? {}) as ClientError;
  // The body has it too, since the calls of a batch have no headers of their own.
  const retryAfter =
    data?.retryAfterSeconds?.toString() ?? meta?.response?.headers?.get("retry-after");
  const retryAfterMs = parseRetryAfter(retryAfter, now);
  if (typeof data?.code !== "string" || typeof data.httpStatus !== "number") {
    return { kind: "unknown", retryAfterMs };
  }
  const { httpStatus, reason, fieldErrors } = data;
  if (httpStatus < 400 || httpStatus >= 500 || INCONCLUSIVE_STATUSES.includes(httpStatus)) {
    return { kind: "unknown", retryAfterMs };
  }
  const failure: Failure = { kind: "refused", message, reason, fieldErrors };
  return { kind: "refused", httpStatus, final: data.final === true, failure, retryAfterMs };
}

function parseRetryAfter(header: string | null | undefined, now: number): number | undefined {
  if (!header) return undefined;
  const delayMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return delayMs > 0 ? delayMs : undefined;
}
