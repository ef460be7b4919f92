import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import type Stripe from "stripe";
import type { Exchange } from "@/lib/lab";
import { BoundedLog } from "../controls/bounded-log";
import { newId } from "../ids";
import { createFirstTimes } from "./first-times";

const WATCHED_PATH = /^\/api\/(?:trpc\/([\w.]+)|(v1\/[\w/-]+)|webhooks\/stripe)(?:\?|$)/;
/** The shop refuses a larger request, and the simulator sends no larger event. */
const MAX_PEEKED_BYTES = 64_000;

type Arrival = { request: IncomingMessage; response: ServerResponse };

/** It has the key of the payment that follows, but pays nothing and is never retried. */
export const isHeadStart = ({ name }: Exchange) => name === "checkout.headStart";

/**
 * Stands where the network would: it sees the keyed requests and webhooks that reach this process,
 * and can cut a reply off. The shop's own code has no part in it.
 */
export function watchShop(shouldLoseReplies: () => boolean) {
  const log = new BoundedLog<Exchange>();
  const isFirstLoss = createFirstTimes();

  function begin(facts: Pick<Exchange, "leg" | "name" | "key"> & Partial<Exchange>): Exchange {
    const unanswered = { status: null, isReplay: false, lost: null };
    const exchange = { id: newId("seen"), at: Date.now(), ...unanswered, ...facts };
    log.add(exchange);
    return exchange;
  }

  subscribe("http.server.request.start", (message) => {
    const { request, response } = message as Arrival;
    const match = request.method === "POST" && WATCHED_PATH.exec(request.url ?? "");
    if (!match) return;
    const procedure = match[1] ?? match[2];
    let exchange: Exchange | undefined;
    peekAtBody(request, (body) => {
      const key = request.headersDistinct["idempotency-key"]?.[0] ?? textOf(body.idempotencyKey);
      if (!procedure) exchange = begin({ leg: "stripe-shop", name: textOf(body.type) ?? "", key });
      else if (key) exchange = begin({ leg: "browser-shop", name: procedure, key });
    });
    // A client that has hung up gets no reply, whatever the shop goes on to do.
    response.once("close", () => {
      if (exchange?.status === null) exchange.lost = "reply";
    });
    beforeReplyBody(response, () => {
      if (!exchange) return "send";
      exchange.status = response.statusCode;
      exchange.isReplay = response.getHeader("Idempotent-Replayed") === "true";
      const isFreshAnswer = !exchange.isReplay && exchange.status !== 409 && !isHeadStart(exchange);
      const { key } = exchange;
      if (!key || !isFreshAnswer || !shouldLoseReplies() || !isFirstLoss(key)) return "send";
      exchange.lost = "reply";
      return "cut";
    });
  });

  return {
    exchanges: () => log.list(),
    noteDropped: ({ type }: Stripe.Event) =>
      void begin({ leg: "stripe-shop", name: type, key: null, lost: "request" }),
  };
}

const textOf = (value: unknown) => (typeof value === "string" ? value : null);

/** Unlike `on`, `prependListener` does not start the stream, so the shop still reads all of it. */
function peekAtBody(request: IncomingMessage, use: (body: Record<string, unknown>) => void): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.prependListener("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MAX_PEEKED_BYTES) chunks.push(chunk);
  });
  request.prependListener("end", () => use(parseObject(Buffer.concat(chunks).toString())));
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/**
 * A cut comes after the headers. With nothing at all on a reused connection, a browser resends by
 * itself, and the page would never know that it had lost a reply.
 */
function beforeReplyBody(response: ServerResponse, decide: () => "send" | "cut"): void {
  let fate: "send" | "cut" | undefined;
  for (const method of ["write", "end"] as const) {
    const send = response[method];
    response[method] = (...args: unknown[]) => {
      fate ??= decide();
      if (fate === "send") return Reflect.apply(send, response, args);
      response.flushHeaders();
      response.socket?.end();
      return true;
    };
  }
}
