import type { AnyTRPCRouter } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { isRefusal, Refusal } from "../refusal";
import { readBody } from "../request-body";
import type { Services } from "../services";
import { createContext, originOf } from "./context";

const MAX_BODY_KILOBYTES = 64;
const MAX_BATCHED_QUERIES = 20;

export async function serveTrpc(router: AnyTRPCRouter, services: Services, request: Request) {
  const admitted = admit(services, request);
  return fetchRequestHandler({
    endpoint: "/api/trpc",
    router,
    req: await admitted.catch(() => request),
    // A batch has one status and one set of headers, and each mutation needs its own.
    allowBatching: request.method === "GET",
    maxBatchSize: MAX_BATCHED_QUERIES,
    async createContext({ resHeaders }) {
      // Rethrown here, so that a request that was turned away gets tRPC's error format too.
      await admitted;
      return createContext(services, request.headers, resHeaders);
    },
    onError({ error, path }) {
      // Procedures log their own failures. This is for what goes wrong around them.
      if (error.code !== "INTERNAL_SERVER_ERROR" || isRefusal(error)) return;
      services.log.error({ err: error.cause ?? error, path }, "A request failed");
    },
    responseMeta({ errors: [error] }) {
      const headers = new Headers({ "Cache-Control": "no-store" });
      const retryAfterSeconds = error && isRefusal(error) && error.data.retryAfterSeconds;
      if (retryAfterSeconds) headers.set("Retry-After", String(retryAfterSeconds));
      return { headers };
    },
  });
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
  // Without the client's abort signal: a payment goes on when its customer has gone.
  return new Request(url, { method, headers, body: await readBody(request, MAX_BODY_KILOBYTES) });
}
