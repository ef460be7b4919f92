import { getTRPCErrorFromUnknown, type TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { getStreamAsArrayBuffer, MaxBufferError } from "get-stream";
import Negotiator from "negotiator";
import { isRefusal, Refusal, unavailable } from "../refusal";
import type { Config } from "./config";
import { explainMissingMigration, type Logger } from "./log";

export const MAX_BODY_KILOBYTES = 64;

/** Stops reading at the limit. Next has none of its own. */
export async function readBytes(request: Request, maxKilobytes: number): Promise<Buffer> {
  if (!request.body) return Buffer.alloc(0);
  try {
    const bytes = await getStreamAsArrayBuffer(request.body, { maxBuffer: maxKilobytes * 1000 });
    return Buffer.from(bytes);
  } catch (error) {
    throw error instanceof MaxBufferError
      ? new Refusal("PAYLOAD_TOO_LARGE", `The request body is over ${maxKilobytes} kB.`, {
          reason: "body_too_large",
        })
      : new Refusal("BAD_REQUEST", "The request body was cut off.", { reason: "body_cut_off" });
  }
}

export async function readBody(request: Request, maxKilobytes: number): Promise<string> {
  return (await readBytes(request, maxKilobytes)).toString();
}

/** The shop's address, as this customer reaches it. */
export function originOf(config: Config, requestHeaders: Headers): string {
  const protocol = requestHeaders.get("x-forwarded-proto") ?? "http";
  return config.appUrl ?? `${protocol}://${requestHeaders.get("host")}`;
}

/**
 * Refuses a request from another site's page. Programs send no Origin, so an absent one passes,
 * except on a route that only browsers use: they always name theirs.
 */
export function requireOwnOrigin(config: Config, headers: Headers, { browsersOnly = false } = {}) {
  const origin = headers.get("origin");
  if (origin === null ? !browsersOnly : origin === originOf(config, headers)) return;
  const message = browsersOnly
    ? "Only the shop's own pages can do this."
    : "Requests from another Origin than APP_URL are refused.";
  throw new Refusal("FORBIDDEN", message, { reason: "foreign_origin" });
}

export function requireJson(headers: Headers): void {
  if (/^application\/json\s*(;|$)/.test(headers.get("content-type") ?? "")) return;
  throw new Refusal("UNSUPPORTED_MEDIA_TYPE", "The Content-Type must be application/json.", {
    reason: "wrong_content_type",
  });
}

/** The checks that tRPC leaves out. It would run a mutation posted by another site's form. */
export async function admit(config: Config, request: Request): Promise<Request> {
  const { url, method, headers } = request;
  requireOwnOrigin(config, headers);
  if (method !== "POST") return request;
  requireJson(headers);
  // Without the client's abort signal: a payment goes on when its customer has gone.
  return new Request(url, { method, headers, body: await readBody(request, MAX_BODY_KILOBYTES) });
}

export function headersFor(error: TRPCError | undefined): Headers {
  const headers = new Headers({ "Cache-Control": "no-store" });
  const retryAfterSeconds = error && isRefusal(error) && error.data.retryAfterSeconds;
  if (retryAfterSeconds) headers.set("Retry-After", String(retryAfterSeconds));
  // The rest of that body is never read, so the connection is of no use for another request.
  if (error?.code === "PAYLOAD_TOO_LARGE") headers.set("Connection", "close");
  return headers;
}

/** Under `next dev`, the answer to a query that failed for want of a migration. */
export function missingMigration(error: unknown): Refusal | undefined {
  const advice = process.env.NODE_ENV === "development" && explainMissingMigration(error);
  if (!advice) return undefined;
  // On a line of its own, since the log's is long JSON.
  console.error(advice);
  return new Refusal("INTERNAL_SERVER_ERROR", advice, { reason: "missing_migration" });
}

/** An error as a route outside tRPC answers it. Anything unexpected is logged, and is a 503. */
export function plainError(log: Logger, err: unknown): Response {
  const thrown = getTRPCErrorFromUnknown(err);
  if (!isRefusal(thrown)) log.error({ err }, "A request failed");
  const error = isRefusal(thrown) ? thrown : (missingMigration(err) ?? unavailable());
  const init = { status: getHTTPStatusCodeFromError(error), headers: headersFor(error) };
  return Response.json({ message: error.message, reason: error.data.reason }, init);
}

/** The locale that the browser likes best, for numbers and the names of countries. */
export function localeOf(requestHeaders: Headers): string {
  const headers = { "accept-language": requestHeaders.get("accept-language") ?? "" };
  // `Intl` throws on a malformed tag, and extensions could ask for another numbering system.
  const isPlainTag = (tag: string) => /^[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?$/i.test(tag);
  const wanted = new Negotiator({ headers }).languages().filter(isPlainTag).slice(0, 10);
  return Intl.NumberFormat.supportedLocalesOf(wanted)[0] ?? "en-US";
}
