import { type AnyTRPCRouter, callTRPCProcedure } from "@trpc/server";
import { bearerTokenOf, invalidToken } from "../auth/bearer";
import { Refusal } from "../refusal";
import { requireOwnOrigin } from "../runtime/http";
import type { Services } from "../services";
import { createContext } from "../trpc/context";
import { router as makeRouter, mergeRouters } from "../trpc/procedures";
import { createDocument } from "./document";
import { readInput } from "./input";
import { problemResponse } from "./problem";
import { successResponse } from "./responses";
import { BASE_PATH, createRouteFinder, DOCUMENT_PATH } from "./routes";
import { sessions } from "./sessions";

/**
 * Serves each procedure that has `openapi` in its meta. trpc-to-openapi finds the route and drafts
 * the document. Its own handler is not used: that switches coercion on in the input schemas, which
 * tRPC shares, so after one REST call `"amount": true` would be an amount of 1 in both.
 */
export function createRestApi(procedures: AnyTRPCRouter) {
  const router = mergeRouters(procedures, makeRouter({ sessions }));
  const routes = createRouteFinder(router);
  // Now, so that a route that is declared twice, or has no output schema, fails the build.
  const document = createDocument(router);

  async function answer(services: Services, request: Request, responseHeaders: Headers) {
    requireOwnOrigin(services.config, request.headers);
    const path = new URL(request.url).pathname.slice(BASE_PATH.length);
    const method = request.method === "HEAD" ? "GET" : request.method;
    if (method === "GET" && path === DOCUMENT_PATH) return Response.json(document);

    const found = routes.find(method, path);
    if (!found) throw noSuchRoute(routes.methodsAt(path), responseHeaders);
    const { route, pathInput } = found;
    requireKnownScheme(request.headers);
    const input = await readInput(route, request, pathInput);
    const output = await callTRPCProcedure({
      router,
      path: route.name,
      type: route.type,
      ctx: createContext(services, request.headers, responseHeaders),
      getRawInput: async () => input,
      // Without the client's abort signal: a payment carries on after a disconnect.
      signal: undefined,
      batchIndex: 0,
    });
    return successResponse(route, output);
  }

  return async function serveRest(services: Services, request: Request): Promise<Response> {
    const responseHeaders = new Headers();
    const response = await answer(services, request, responseHeaders).catch((error) =>
      problemResponse(services.log, error),
    );
    for (const [name, value] of responseHeaders) response.headers.append(name, value);
    return response;
  };
}

function noSuchRoute(allowed: string[], responseHeaders: Headers): Refusal {
  if (allowed.length === 0) {
    const message = `There is no such endpoint. ${BASE_PATH}${DOCUMENT_PATH} lists them.`;
    return new Refusal("NOT_FOUND", message, { reason: "unknown_path" });
  }
  responseHeaders.set("Allow", allowed.join(", "));
  return new Refusal("METHOD_NOT_SUPPORTED", `This endpoint takes ${allowed.join(" or ")}.`, {
    reason: "wrong_method",
  });
}

/** A token without its `Bearer` would pass for a stranger. Basic is a proxy's own password. */
function requireKnownScheme(headers: Headers): void {
  const authorization = headers.get("authorization");
  if (!authorization || /^Basic\b/i.test(authorization)) return;
  if (bearerTokenOf(headers) !== undefined) return;
  // A JSON Web Token is a proxy's too if a cookie comes with it, and otherwise a client's mistake.
  if (/^Bearer\b/i.test(authorization)) {
    if (headers.has("cookie")) return;
    throw invalidToken();
  }
  throw invalidToken("Send the token as `Authorization: Bearer TOKEN`.");
}
