import { type AnyTRPCRouter, getTRPCErrorFromUnknown, type TRPCError } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { isRefusal, Refusal } from "../refusal";
import { admit, headersFor } from "../runtime/http";
import type { Services } from "../services";
import { createContext } from "./context";
import { trpcErrorResponse } from "./errors";

const MAX_BATCHED_QUERIES = 20;

export async function serveTrpc(router: AnyTRPCRouter, services: Services, request: Request) {
  // Procedures log their own failures. This is for what goes wrong around them.
  function onError({ error }: { error: TRPCError }) {
    if (error.code !== "INTERNAL_SERVER_ERROR" || isRefusal(error)) return;
    services.log.error({ err: error.cause ?? error }, "A request failed");
  }

  try {
    if (request.method === "POST" && new URL(request.url).searchParams.has("batch")) {
      throw new Refusal("BAD_REQUEST", "Mutations cannot be batched: each needs its own status.", {
        reason: "batched_mutation",
      });
    }
    return await fetchRequestHandler({
      endpoint: "/api/trpc",
      router,
      req: await admit(services.config, request),
      maxBatchSize: MAX_BATCHED_QUERIES,
      createContext: ({ resHeaders }) => createContext(services, request.headers, resHeaders),
      responseMeta: ({ errors }) => ({ headers: headersFor(errors[0]) }),
      onError,
    });
  } catch (cause) {
    const error = getTRPCErrorFromUnknown(cause);
    onError({ error });
    return trpcErrorResponse(error);
  }
}
