import { createHmac } from "node:crypto";
import { request } from "node:http";
import type Stripe from "stripe";
import { WEBHOOK_SECRET } from "../credentials";

const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

export function isLoopbackUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "http:" && LOOPBACK_HOST.test(hostname);
}

/**
 * Posts one signed event and resolves to the answer's status, or 0 if there was none. It avoids
 * `fetch`, which follows redirects and which Next replaces with its own.
 */
export function postEvent(
  url: string,
  event: Stripe.Event,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<number> {
  if (!isLoopbackUrl(url)) return Promise.resolve(0);
  // Indented as Stripe's is, so that a receiver which verifies re-serialized JSON fails here too.
  const body = JSON.stringify(event, null, 2);
  const headers = { "Content-Type": "application/json", "Stripe-Signature": sign(body) };
  return new Promise((resolve) => {
    const post = request(url, { method: "POST", headers, agent: false, signal });
    const deadline = setTimeout(() => post.destroy(), timeoutMs);
    let status = 0;
    post.on("response", (response) => {
      status = response.statusCode ?? 0;
      response.resume();
    });
    // A failure is reported by "close", which always follows.
    post.on("error", () => {});
    post.on("close", () => {
      clearTimeout(deadline);
      resolve(status);
    });
    post.end(body);
  });
}

/** Uses the real clock, because that is what the receiver compares the timestamp with. */
function sign(body: string): string {
  const timestamp = Math.floor(Date.now() / 1000);
  const digest = createHmac("sha256", WEBHOOK_SECRET).update(`${timestamp}.${body}`).digest("hex");
  return `t=${timestamp},v1=${digest}`;
}
