import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import pTimeout from "p-timeout";
import { clientHashOf } from "../auth/rate-limit";
import { RETURN_PATH } from "../payments/bank-return";
import { Refusal } from "../refusal";
import { problemResponse } from "../rest/problem";
import { yieldToRequests } from "../runtime/concurrency";
import { plainError } from "../runtime/http";
import type { Runtime } from "../runtime/runtime";
import { count } from "../runtime/telemetry";
import { trpcErrorResponse } from "../trpc/errors";
import { type Caller, createFairQueue } from "./fair-queue";
import { KINDS, type Kind, kindOf, pathOf } from "./kinds";

type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;
type Dependencies = Pick<Runtime, "config" | "log">;

const RETRY_AFTER_SECONDS = 2;
/** How long a request still counts after its client disconnects, in case it never ends. */
const MAX_ORPHAN_MS = 60_000;

/**
 * Puts the queues in front of the server that Next has started. Next's own hooks come too late:
 * by then a refusal has cost as much as an answer, and none of them sees a page end.
 */
export function guardNextServer(deps: Dependencies): void {
  let isGuarded = false;
  // Node publishes this just before it calls the listeners.
  subscribe("http.server.request.start", (message) => {
    const { server, request } = message as { server: Server; request: IncomingMessage };
    // Under `next dev` the simulator listens in this process too.
    if (isGuarded || String(request.socket.localPort) !== process.env.PORT) return;
    isGuarded = true;
    const listeners = server.listeners("request") as Listener[];
    const serve: Listener = (...args) => Promise.all(listeners.map((it) => it.apply(server, args)));
    server.removeAllListeners("request").on("request", withAdmission(deps, serve));
  });
}

/** Every request waits in the queue for its kind of work, or is refused with its body unread. */
export function withAdmission(deps: Dependencies, serve: Listener): Listener {
  const queues = Object.fromEntries(
    Object.entries(KINDS).map(([kind, limits]) => [kind, createFairQueue(limits)]),
  ) as Record<Kind, ReturnType<typeof createFairQueue>>;

  let runningPayments = 0;

  /** While a payment runs, other requests first wait briefly for an idle event loop. */
  async function serveInOrder(kind: Kind, ...exchange: Parameters<Listener>) {
    if (kind !== "payments") {
      if (runningPayments > 0) await yieldToRequests();
      return serve(...exchange);
    }
    runningPayments++;
    try {
      return await serve(...exchange);
    } finally {
      runningPayments--;
    }
  }

  return async (request, response) => {
    // Stripe adds the client secret to a return, and Next would put the query in its logs and traces.
    if (request.url?.startsWith(RETURN_PATH)) request.url = request.url.replace(/\?.*/s, "");
    const { method = "GET", url = "/" } = request;
    const kind = kindOf(method, url);
    if (!kind) return serve(request, response);

    const closed = whenClosed(request, response);
    const work = async () => {
      const served = serveInOrder(kind, request, response);
      await Promise.race([closed, served.then(() => closed)]);
      // A disconnect frees no slot, or a caller could start any amount of work.
      await pTimeout(served, { milliseconds: MAX_ORPHAN_MS, message: false });
    };
    if (await queues[kind](callerOf(deps, request), work, closed)) return;

    count("turned_away", { kind });
    const refusal = refusalResponse(deps, kind, pathOf(url));
    const body = await refusal.text();
    response.writeHead(refusal.status, Object.fromEntries(refusal.headers)).end(body);
  };
}

/** Watches the socket too: a queued, pipelined response gets no `close` event. */
function whenClosed({ socket }: IncomingMessage, response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    function onClose() {
      socket.off("close", onClose);
      resolve();
    }
    socket.once("close", onClose);
    response.once("close", onClose);
  });
}

function callerOf({ config }: Dependencies, { headers, socket }: IncomingMessage): Caller {
  const hops = String(headers["x-forwarded-for"] ?? socket.remoteAddress);
  return {
    network: clientHashOf(new Headers({ "x-forwarded-for": hops }), config),
    credential: headers.authorization ?? headers.cookie ?? "",
  };
}

/** In the error format of the API that the path belongs to. */
function refusalResponse({ log }: Dependencies, kind: Kind, path: string): Response {
  const data = { reason: "busy", retryAfterSeconds: RETRY_AFTER_SECONDS };
  // Anything else may be a retry, which a 429 would make the browser cancel.
  const refusal =
    kind === "passwords"
      ? new Refusal("TOO_MANY_REQUESTS", "Too many people are signing in. Try again shortly.", data)
      : new Refusal("SERVICE_UNAVAILABLE", "The shop is very busy. Try again shortly.", data);
  if (path.startsWith("/api/trpc/")) return trpcErrorResponse(refusal);
  if (path.startsWith("/api/v1/")) return problemResponse(log, refusal);
  const response = plainError(log, refusal);
  if (kind !== "pages") return response;
  response.headers.set("Content-Type", "text/plain; charset=utf-8");
  return new Response(refusal.message, response);
}
