import { randomUUID } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage } from "node:http";

// `next dev` listens on the network, and its tools are only for the machine that it runs on. Next
// shows a route no socket, and keeps an X-Forwarded-For that the client sent. So each request is
// judged as Node receives it, and the verdict overwrites a header.

const VERDICT_HEADER = "x-payonce-own-machine";
const LOOPBACK_PEER = /^(::1|(::ffff:)?127\.0\.0\.1)$/;
const LOOPBACK_HOST = /^(([\w-]+\.)*localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const PROXY_HEADER = /^(forwarded|via|x-real-ip|x-forwarded-.*)$/;

/** Random, since a request from before `judgeRequests` keeps whatever header it came with. */
const processState = globalThis as { payonceOwnMachineMark?: string };

export function judgeRequests(): void {
  if (processState.payonceOwnMachineMark) return;
  const mark = randomUUID();
  processState.payonceOwnMachineMark = mark;
  subscribe("http.server.request.start", (message) => {
    const { headers, socket } = (message as { request: IncomingMessage }).request;
    const isOwn =
      LOOPBACK_PEER.test(socket.remoteAddress ?? "") &&
      // After DNS rebinding, another site's page connects from here too, but under its own name.
      LOOPBACK_HOST.test(headers.host ?? "") &&
      // So does a tunnel, for its visitors.
      !Object.keys(headers).some((name) => PROXY_HEADER.test(name));
    headers[VERDICT_HEADER] = isOwn ? mark : "no";
  });
}

/** Never true in production, where no request is judged. */
export function isFromOwnMachine(headers: Pick<Headers, "get">): boolean {
  return headers.get(VERDICT_HEADER) === processState.payonceOwnMachineMark;
}

/** Next accepts requests while the app is still starting, and holds them until it has. */
export const wasJudged = (headers: Headers) => headers.has(VERDICT_HEADER);
