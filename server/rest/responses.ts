import { STATUS_CODES } from "node:http";
import type { OpenAPIObject } from "trpc-to-openapi";
import { z } from "zod";
import { isFinalAnswer, UNFINISHED_STATUSES } from "@/lib/protocol";
import { headersFor, MAX_BODY_KILOBYTES } from "../runtime/http";
import { PROBLEM_TYPE } from "./problem";
import { BASE_PATH, type Route } from "./routes";

const POLL_SECONDS = 1;

/** A header with anything but ASCII would throw, after the effect and at every replay. */
const percentEncode = (text: string) => encodeURI(text.toWellFormed());

/** The status of a route's answer once that is final. */
function finalStatusOf({ meta, output }: Route): 200 | 201 | 204 {
  if (output?.def.type === "void") return 204;
  return meta.isCreation ? 201 : 200;
}

/** Made from the procedure's output alone, so a replay repeats the status and `Location` too. */
export function successResponse(route: Route, output: unknown): Response {
  const headers = headersFor(undefined);
  const location = route.meta.locationOf?.(output as never);
  if (location)
    headers.set("Location", `${BASE_PATH}${location}`.replace(/[^!-~]+/g, percentEncode));
  // A query only reports on something, such as a pending order, and is itself complete.
  if (route.type === "mutation" && !isFinalAnswer(output)) {
    headers.set("Retry-After", String(POLL_SECONDS));
    return Response.json(output, { status: 202, headers });
  }
  const status = finalStatusOf(route);
  return status === 204
    ? new Response(null, { status, headers })
    : Response.json(output, { status, headers });
}

// The responses of the OpenAPI document, in place of the library's 200 and its own error shape.

type PathItem = NonNullable<OpenAPIObject["paths"]>[string];
export type Operation = NonNullable<PathItem["get"]>;
type Responses = NonNullable<Operation["responses"]>;

const header = (description: string) => ({ description, schema: { type: "string" as const } });

const REPLAYED = { "Idempotent-Replayed": header("`true` if this is the key's stored answer.") };
const RETRY_AFTER = { "Retry-After": header("Seconds to wait before sending it again.") };
const LOCATION = { Location: header("The path at which to read what was made.") };

const PROBLEMS: Record<
  number,
  { description: string; headers?: Record<string, ReturnType<typeof header>> }
> = {
  400: { description: "The input or the key is missing or malformed." },
  401: {
    description: "The credentials are missing, wrong or ended, or this needs an account.",
    headers: { "WWW-Authenticate": header("`Bearer`") },
  },
  402: {
    description:
      "It failed for good. Show `detail`: after `canceled_at_bank`, the bank may still debit the customer and repay them.",
    headers: REPLAYED,
  },
  403: { description: "The Origin is foreign, or this is only for staff." },
  404: { description: "It does not exist, or is another customer's." },
  409: { description: "It is still running. Send the same request again.", headers: RETRY_AFTER },
  412: { description: "The shop's present state does not allow it.", headers: REPLAYED },
  413: { description: `The body is over ${MAX_BODY_KILOBYTES} kB.` },
  415: { description: "The body is not `application/json`." },
  422: { description: "The key belongs to another request, or the email to another account." },
  429: { description: "A rate limit was reached.", headers: RETRY_AFTER },
  500: { description: "The outcome is unknown. Send the same request again." },
  503: {
    description: "The outcome is unknown. Send the same request again.",
    headers: RETRY_AFTER,
  },
};

const MAY_BE_PROCESSING =
  "Final for this key. If `status` is `processing`, the money takes days: follow the order instead.";

const KEYED_PROBLEMS = [402, 404, 409, 412, 422, 429];

export function responsesOf(route: Route, draft: Operation): Responses {
  const { isKeyed, locationOf, openapi } = route.meta;
  const { content } = draft.responses?.[200] ?? {};
  const location = locationOf && LOCATION;
  const status = finalStatusOf(route);
  const isMutation = route.type === "mutation";
  const usual =
    isMutation && mayHaveStatus(route.output, "processing")
      ? MAY_BE_PROCESSING
      : STATUS_CODES[status];
  const responses: Responses = {
    [status]: {
      description: openapi?.successDescription ?? usual,
      headers: { ...location, ...(isKeyed && REPLAYED) },
      content: status === 204 ? undefined : content,
    },
  };
  if (isMutation && UNFINISHED_STATUSES.some((it) => mayHaveStatus(route.output, it))) {
    const description = "Not final yet: see `status`. Keep the key, and send the request again.";
    responses[202] = { description, headers: { ...location, ...RETRY_AFTER }, content };
  }

  const declared = openapi?.errorResponses ?? [];
  const problems = [
    ...[403, 500, 503],
    ...(Object.keys(route.fields).length > 0 ? [400] : []),
    ...(openapi?.protect === false ? [] : [401]),
    ...(draft.requestBody ? [413, 415] : []),
    ...(isKeyed ? KEYED_PROBLEMS : []),
    ...(Array.isArray(declared) ? declared : Object.keys(declared).map(Number)),
  ];
  for (const it of problems) responses[it] = problemOf(PROBLEMS[it]);
  responses.default = problemOf(undefined);
  return responses;
}

function problemOf(known: (typeof PROBLEMS)[number] | undefined) {
  const content = { [PROBLEM_TYPE]: { schema: { $ref: "#/components/schemas/Problem" } } };
  return { description: "Another problem.", ...known, content };
}

function mayHaveStatus(output: unknown, status: unknown): boolean {
  if (output instanceof z.ZodUnion) return output.options.some((it) => mayHaveStatus(it, status));
  return output instanceof z.ZodObject && Boolean(output.shape.status?.safeParse(status).success);
}
