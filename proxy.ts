import { type NextRequest, NextResponse } from "next/server";
import { contentSecurityPolicy } from "./app/_lib/content-security-policy";
import { processState } from "./server/runtime";

const POLICY_HEADER = "Content-Security-Policy";

export const config = { matcher: "/((?!api/|_next/static/).*)" };

/** Gives each page its security headers. */
export async function proxy(request: NextRequest) {
  const runtime = await processState.payonceRuntime;
  const policy = contentSecurityPolicy(btoa(crypto.randomUUID()), runtime?.config.cardForm);
  // Next takes the nonce for its own scripts from the request.
  const headers = new Headers(request.headers);
  headers.set(POLICY_HEADER, policy);
  return NextResponse.next({
    request: { headers },
    headers: { [POLICY_HEADER]: policy, "X-Content-Type-Options": "nosniff" },
  });
}
