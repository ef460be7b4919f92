import {
  type AnyTRPCRouter,
  getTRPCErrorFromUnknown,
  getTRPCErrorShape,
  type TRPCError,
} from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { isRefusal, Refusal } from "../refusal";
import { readBody } from "../request-body";
import type { Services } from "../services";
import { createContext, originOf } from "./context";

const MAX_BODY_KILOBYTES = 64;
const MAX_BATCHED_QUERIES = 20;

export async function serveTrpc(router: AnyTRPCRouter, services: Services, request: Request) {
  // Procedures log their own failures. This is for what goes wrong around them.
  function onError({ error }: { error: TRPCError }) {
    if (error.code !== "INTERNAL_SERVER_ERROR" || isRefusal(error)) return;
    services.log.error({ err: error.cause ?? error }, "A request failed");
  }

  try {
    return await fetchRequestHandler({
      endpoint: "/api/trpc",
      router,
      req: await admit(services, request),
      maxBatchSize: MAX_BATCHED_QUERIES,
      createContext: ({ resHeaders }) => createContext(services, request.headers, resHeaders),
      responseMeta: ({ errors }) => ({ headers: headersFor(errors[0]) }),
      onError,
    });
  } catch (cause) {
    const error = getTRPCErrorFromUnknown(cause);
    onError({ error });
    const call = { type: "unknown", path: undefined, input: undefined, ctx: undefined } as const;
    const shape = getTRPCErrorShape({ ...call, config: router._def._config, error });
    const init = { status: shape.data.httpStatus, headers: headersFor(error) };
    return Response.json({ error: shape }, init);
  }
}

function headersFor(error: TRPCError | undefined): Headers {
  const headers = new Headers({ "Cache-Control": "no-store" });
  const retryAfterSeconds = error && isRefusal(error) && error.data.retryAfterSeconds;
  if (retryAfterSeconds) headers.set("Retry-After", String(retryAfterSeconds));
  return headers;
}

/** The checks that tRPC leaves out. It would run a mutation posted by another site's form. */
async function admit(services: Services, request: Request): Promise<Request> {
  const { url, method, headers } = request;
  const origin = headers.get("origin");
  if (origin !== null && origin !== originOf(services, headers)) {
    throw new Refusal("FORBIDDEN", "Requests from another Origin than APP_URL are refused.", {
      reason: "foreign_origin",
    });
  }
  if (method !== "POST") return request;
  if (!/^application\/json\s*(;|$)/.test(headers.get("content-type") ?? "")) {
    throw new Refusal("UNSUPPORTED_MEDIA_TYPE", "The Content-Type must be application/json.", {
      reason: "wrong_content_type",
    });
  }
  if (new URL(url).searchParams.has("batch")) {
    throw new Refusal("BAD_REQUEST", "Mutations cannot be batched: each needs its own status.", {
      reason: "batched_mutation",
    });
  }
  // Without the client's abort signal: a payment goes on when its customer has gone.
  return new Request(url, { method, headers, body: await readBody(request, MAX_BODY_KILOBYTES) });
}
