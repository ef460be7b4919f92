import { Agent, request } from "node:http";

export interface Sent {
  path: string;
  /** Sent as JSON in a POST. */
  body?: object;
  cookie?: string;
  /** As a proxy would report it. */
  address: string;
}

export type Send = (sent: Sent) => Promise<number>;

/**
 * Resolves to each status, and drops the bodies. `fetch` costs several times as much, in the process
 * that also plays Stripe and the honest customer.
 */
export function createSender(shopUrl: string): { send: Send; close(): void } {
  const agent = new Agent({ keepAlive: true, maxFreeSockets: Infinity });
  const send: Send = ({ path, body, cookie = "", address }) =>
    new Promise((resolve, reject) => {
      const headers = { cookie, "x-forwarded-for": address, "content-type": "application/json" };
      request(shopUrl + path, { agent, headers, method: body ? "POST" : "GET" }, (response) => {
        response.resume().once("end", () => resolve(response.statusCode ?? 0));
      })
        .once("error", reject)
        .end(body && JSON.stringify(body));
    });
  return { send, close: () => agent.destroy() };
}
