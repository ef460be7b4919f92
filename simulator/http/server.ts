import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import qs from "qs";
import { invalidRequest } from "../api/errors";
import { API_VERSION } from "../api/events";
import { findRoute } from "../api/routes";
import type { BankSite } from "../bank/site";
import { newId } from "../ids";
import type { Pipeline } from "./pipeline";
import { errorReply, type Reply, serverError } from "./replies";

const HOST = "127.0.0.1";
const MAX_BODY_BYTES = 1024 * 1024;
const FORM = "application/x-www-form-urlencoded";

const PREFLIGHT: Reply = {
  status: 204,
  body: "",
  headers: {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Authorization, *",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "600",
  },
};

export async function listen(pipeline: Pipeline, bankSite: BankSite, port: number) {
  // Closing idle connections would now and then reset a request: a fault that nobody asked for.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const requestId = newId("req");
    const reply = await dispatch(pipeline, bankSite, request, requestId).catch((error) =>
      serverError(500, `The simulator failed: ${error}`),
    );
    if (request.socket.destroyed) return;
    if (reply === "reset") request.socket.resetAndDestroy();
    else send(response, reply, requestId);
  });
  await once(server.listen({ host: HOST, port, backlog: 4096 }), "listening");
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function dispatch(
  pipeline: Pipeline,
  bankSite: BankSite,
  request: IncomingMessage,
  requestId: string,
) {
  const { method = "GET", headers } = request;
  if (method === "OPTIONS") return PREFLIGHT;
  const { pathname: path, search } = new URL(request.url ?? "/", `http://${HOST}`);
  const body = await readBody(request);
  if (body === undefined) return errorReply(invalidRequest("The request is too large.", {}, 413));
  const attemptId = path.match(/^\/bank\/([^/]+)$/)?.[1];
  if (attemptId)
    return bankSite(attemptId, method === "POST" ? new URLSearchParams(body) : undefined);
  const route = findRoute(method, path);
  if (!route) {
    return errorReply(invalidRequest(`Unrecognized request URL (${method}: ${path}).`, {}, 404));
  }
  if (body && !headers["content-type"]?.startsWith(FORM)) {
    return errorReply(invalidRequest(`The body must be sent as ${FORM}.`));
  }
  const takesKey = method === "POST" && route.caller === "server";
  return pipeline.handle({
    route,
    method,
    path,
    requestId,
    params: qs.parse(`${search.slice(1)}&${body}`, { allowSparse: true }),
    apiKey: headers.authorization?.match(/^Bearer (.+)$/)?.[1],
    key: (takesKey && request.headersDistinct["idempotency-key"]?.[0]) || null,
  });
}

/** Reads an oversized body to its end without keeping it, so that the refusal can be sent. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  await once(request, "end");
  return bytes <= MAX_BODY_BYTES ? Buffer.concat(chunks).toString() : undefined;
}

function send(response: ServerResponse, reply: Reply, requestId: string): void {
  const headers = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-store",
    "Content-Type": "application/json",
    "Request-Id": requestId,
    "Stripe-Version": API_VERSION,
    ...reply.headers,
  };
  for (const [name, value] of Object.entries(headers)) {
    if (value !== null) response.setHeader(name, value);
  }
  response.statusCode = reply.status;
  response.end(reply.body);
}
