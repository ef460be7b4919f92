import { isTRPCClientError, type TRPCClient, TRPCClientError } from "@trpc/client";
import { ACCOUNT_HEADER } from "@/lib/protocol";
import type { AppRouter } from "@/server/trpc/router";

export const TRPC_PATH = "/api/trpc";

interface CallOptions {
  signal?: AbortSignal;
  context?: { account?: string };
}

/** One call in tRPC's HTTP protocol: https://trpc.io/docs/rpc. It fails as `httpLink` does. */
async function send(path: string[], input: unknown, { signal, context }: CallOptions = {}) {
  const url = `${TRPC_PATH}/${path.slice(0, -1).join(".")}`;
  const json = JSON.stringify(input);
  const headers = new Headers();
  if (context?.account) headers.set(ACCOUNT_HEADER, encodeURIComponent(context.account));
  let response: Response | undefined;
  try {
    if (path.at(-1) === "query") {
      const search = json ? `?input=${encodeURIComponent(json)}` : "";
      response = await fetch(url + search, { headers, signal });
    } else {
      headers.set("content-type", "application/json");
      response = await fetch(url, { method: "POST", body: json, headers, signal });
    }
    const body = await response.json();
    if (!body?.result) throw body;
    return body.result.data;
  } catch (cause) {
    const error = TRPCClientError.from<AppRouter>(cause as Error, { meta: { response } });
    // Next's overlay shows this. A keyed call would otherwise only be seen to retry.
    if (error.data?.reason === "missing_migration") console.error(error.message);
    throw error;
  }
}

const proxyAt = (path: string[]): unknown =>
  new Proxy(() => {}, {
    // With a `then`, it would pass for a promise.
    get: (_, name) =>
      typeof name === "string" && name !== "then" ? proxyAt([...path, name]) : undefined,
    apply: (_, __, [input, options]) => send(path, input, options),
  });

/**
 * Has the types and the errors of tRPC's client without its links and subscriptions, which would be
 * a tenth of the checkout's own JavaScript. Unbatched, so each call has its own status and headers.
 */
export const api = proxyAt([]) as TRPCClient<AppRouter>;

/** Options for a call that the server must refuse if this browser is by now in another account. */
export function asAccount(emailOrCustomerId: string, signal: AbortSignal) {
  return { signal, context: { account: emailOrCustomerId } };
}

/**
 * Runs a call that may start a guest, in one tab at a time. Two at once would start two guests, and
 * the second cookie would cut the browser off from whatever the first guest had done.
 */
export async function inOneTab<Result>(signal: AbortSignal, call: () => Promise<Result>) {
  // There are no locks over plain http, and a browser that blocks cookies refuses them.
  const hasLocks = await navigator.locks?.query().catch(() => undefined);
  return hasLocks ? navigator.locks.request("payonce:guest", { signal }, call) : call();
}

export const UNREACHABLE = "We couldn't reach the shop. Check your connection and try again.";

/** The server's messages are written for customers. The browser's and a proxy's are not. */
export function messageOf(error: unknown): string {
  return isTRPCClientError(error) && error.data ? error.message : UNREACHABLE;
}

/** The server's message for each input that it refused, by the input's path. */
export function fieldErrorsOf(error: unknown): Record<string, string> | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.fieldErrors : undefined;
}

export const isUnauthorized = (error: unknown) =>
  isTRPCClientError(error) && error.data?.code === "UNAUTHORIZED";
