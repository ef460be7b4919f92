import { type NextRequest, NextResponse } from "next/server";
import { contentSecurityPolicy } from "./app/_lib/content-security-policy";
import { wasJudged } from "./server/auth/own-machine";
import { cardFormOf, readStripeConfig } from "./server/runtime/config";
import { readSettings } from "./server/runtime/settings";

const POLICY_HEADER = "Content-Security-Policy";

// From the settings alone: on Vercel this runs apart from the server, and has no database.
const settings = readSettings(process.env, "command");
const stripe = readStripeConfig(settings);
const cardForm = stripe && cardFormOf(settings, stripe);

export const config = { matcher: "/((?!api/|_next/static/).*)" };

/** Gives each page its security headers. */
export function proxy(request: NextRequest) {
  const policy = contentSecurityPolicy(btoa(crypto.randomUUID()), cardForm);
  // Next takes the nonce for its own scripts from the request.
  const headers = new Headers(request.headers);
  headers.set(POLICY_HEADER, policy);
  // It came while `next dev` was starting, and its page would lack the way to the console.
  if (process.env.NODE_ENV === "development" && !wasJudged(headers)) {
    return NextResponse.redirect(request.url);
  }
  return NextResponse.next({
    request: { headers },
    headers: { [POLICY_HEADER]: policy, "X-Content-Type-Options": "nosniff" },
  });
}
