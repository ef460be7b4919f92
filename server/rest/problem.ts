import { STATUS_CODES } from "node:http";
import { getTRPCErrorFromUnknown } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { z } from "zod";
import { isRefusal } from "../refusal";
import { headersFor } from "../runtime/http";
import type { Logger } from "../runtime/log";
import { describeError, maskUnexpected } from "../trpc/errors";
import { BASE_PATH } from "./routes";

export const PROBLEM_TYPE = "application/problem+json";

const NO_SESSION = `Send a bearer token or a live session cookie. POST ${BASE_PATH}/guests gives a token.`;

/** RFC 9457. */
export const problemOutput = z.object({
  type: z.literal("about:blank"),
  title: z.string().describe("The status, in words."),
  status: z.int(),
  detail: z.string().describe("The cause, for people."),
  reason: z.string().optional().describe("The cause, for programs."),
  final: z.literal(true).optional().describe("Every retry under this key gets this same answer."),
  retryAfterSeconds: z.int().optional(),
  fieldErrors: z.record(z.string(), z.string()).optional().describe("A message for each field."),
  orderId: z.string().nullable().optional(),
  paymentId: z.string().nullable().optional(),
});

/** Nothing in the body is of this one request, so a replayed refusal has the same bytes. */
export function problemResponse(log: Logger, cause: unknown): Response {
  const thrown = getTRPCErrorFromUnknown(cause);
  const isUnexpected = thrown.code === "INTERNAL_SERVER_ERROR" && !isRefusal(thrown);
  if (isUnexpected) log.error({ err: thrown.cause ?? thrown }, "A request failed");
  const error = isUnexpected ? maskUnexpected(thrown) : thrown;

  const status = getHTTPStatusCodeFromError(error);
  const { message, data } = describeError(error);
  const problem: z.infer<typeof problemOutput> = {
    type: "about:blank",
    title: STATUS_CODES[status] ?? "Error",
    status,
    detail: data.reason === "no_session" ? NO_SESSION : message,
    ...data,
  };

  const headers = headersFor(error);
  headers.set("Content-Type", PROBLEM_TYPE);
  if (status === 401) {
    const isBadToken = data.reason === "invalid_token";
    headers.set("WWW-Authenticate", isBadToken ? 'Bearer error="invalid_token"' : "Bearer");
  }
  return Response.json(problem, { status, headers });
}
