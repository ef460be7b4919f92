import { createTRPCClient, httpLink, isTRPCClientError } from "@trpc/client";
import { ACCOUNT_HEADER } from "@/lib/protocol";
import type { AppRouter } from "@/server/trpc/router";

/** Next's overlay shows this. A keyed call would otherwise only be seen to retry. */
async function fetchAndReport(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  const body = response.ok
    ? null
    : await response
        .clone()
        .json()
        .catch(() => null);
  if (body?.error?.data?.reason === "missing_migration") console.error(body.error.message);
  return response;
}

/** Unbatched, so each call has its own status and headers, and with no retries of its own. */
export const api = createTRPCClient<AppRouter>({
  links: [
    httpLink({
      url: "/api/trpc",
      fetch: process.env.NODE_ENV === "development" ? fetchAndReport : undefined,
      headers: ({ op: { context } }) =>
        context.account ? { [ACCOUNT_HEADER]: encodeURIComponent(String(context.account)) } : {},
    }),
  ],
});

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
