import type { TRPCDefaultErrorShape, TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { ZodError } from "zod";
import { isDatabaseUnavailable } from "../db/errors";
import { isRefusal, Refusal, type RefusalData, unavailable } from "../refusal";
import { headersFor, missingMigration } from "../runtime/http";
import type { Context } from "./context";
import { describeIssues } from "./input-messages";

const INTERNAL_MESSAGE = "Something went wrong on our side.";

/** An unexpected error as a client may see it. The real message can hold SQL and parameters. */
export function maskUnexpected(error: TRPCError): Refusal {
  if (isDatabaseUnavailable(error.cause)) return unavailable();
  return (
    missingMigration(error) ??
    new Refusal("INTERNAL_SERVER_ERROR", INTERNAL_MESSAGE, { reason: "internal" })
  );
}

const HOW_TO_START =
  " To start a session, sign in or call account.startGuest, and send back its cookie. useIdempotentMutation does that for you.";

/** A customer's browser names the site that it calls from, and a program does not. */
const isFromDeveloper = (ctx: Context | undefined) =>
  process.env.NODE_ENV === "development" || !ctx?.requestHeaders.has("sec-fetch-site");

export function formatError({
  shape,
  error,
  ctx,
}: {
  shape: TRPCDefaultErrorShape;
  error: TRPCError;
  ctx?: Context;
}) {
  const { message, data } = describeError(error);
  const { code, httpStatus, path } = shape.data;
  const advice = data.reason === "no_session" && isFromDeveloper(ctx) ? HOW_TO_START : "";
  return { message: message + advice, code: shape.code, data: { code, httpStatus, path, ...data } };
}

/** For a request that was refused before it reached a procedure. */
export function trpcErrorResponse(error: TRPCError): Response {
  const { code, message } = error;
  const httpStatus = getHTTPStatusCodeFromError(error);
  const shape = { message, code: TRPC_ERROR_CODES_BY_KEY[code], data: { code, httpStatus } };
  const init = { status: httpStatus, headers: headersFor(error) };
  return Response.json({ error: formatError({ shape, error }) }, init);
}

export function describeError(error: TRPCError): { message: string; data: RefusalData } {
  if (isRefusal(error)) return error;
  if (error.code === "INTERNAL_SERVER_ERROR") return maskUnexpected(error);
  if (!(error.cause instanceof ZodError)) return { message: error.message, data: {} };

  const { message, fieldErrors } = describeIssues(error.cause.issues);
  return { message, data: { reason: "invalid_input", fieldErrors } };
}
