import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";

export interface Caller {
  /** The address that the connection comes from. */
  from?: string;
  headers?: Record<string, string>;
}

const FORGED = { "x-payonce-own-machine": "yes" };

/** Callers who must not get the tools of `next dev`, each played from a loopback address. */
export const OUTSIDERS: Record<string, Caller> = {
  "a page after DNS rebinding": { headers: { ...FORGED, host: "localhost.rebound.example" } },
  "a tunnel's visitor": { headers: { ...FORGED, "x-forwarded-for": "127.0.0.1" } },
  // macOS has no second loopback address.
  ...(process.platform === "linux" && {
    "another machine that names localhost": { from: "127.0.0.2", headers: FORGED },
    "another machine that names a proxy": {
      from: "127.0.0.2",
      headers: { "x-forwarded-for": "127.0.0.1", "x-forwarded-host": "localhost" },
    },
  }),
};

/** `fetch` can set neither the Host nor its own address. `line` is a method and a path. */
export async function sendAs(caller: Caller, port: number | string, line: string, body?: object) {
  const [method, path] = line.split(" ");
  const host = caller.headers?.host ?? `localhost:${port}`;
  const headers = { host, origin: `http://${host}`, "content-type": "application/json" };
  const sent = request({
    ...{ host: "127.0.0.1", port, method, path, localAddress: caller.from, agent: false },
    headers: { ...headers, ...caller.headers },
  }).end(body && JSON.stringify(body));
  const [reply] = (await once(sent, "response")) as [IncomingMessage];
  return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
}
