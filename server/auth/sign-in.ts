import { Refusal } from "../refusal";
import type { Runtime } from "../runtime/runtime";
import { sessionTokenOf } from "./bearer";
import type { Auth } from "./better-auth";
import { type Customer, linkGuest } from "./customers";
import { findLogin, requireLoginUnchanged, wrongCredentials } from "./logins";
import type { RateLimits } from "./rate-limit";
import { checkCode, isAuthenticatorCode, normalizeTypedCode } from "./two-factor";
import type { Visitor } from "./visitor";

export type AuthDependencies = Runtime & {
  auth: Auth;
  limits: RateLimits;
  visitorOf(headers: Headers): Visitor;
  /** Runs just before a guest is linked to an account. */
  onGuestSignIn(guest: Customer): Promise<void>;
};

/** Passes the request on to better-auth, with these headers. */
export type Send = (headers: Headers) => Promise<Response>;

/**
 * The password and any two-factor code come in one request. The plugin's cookie for the step between
 * them never leaves the server, so no client holds a half-finished sign-in.
 */
export function signIn(
  deps: AuthDependencies,
  requestHeaders: Headers,
  { email = "", code = "" }: { email?: string; code?: string },
  sendPassword: Send,
): Promise<Response> {
  return withGuest(deps, requestHeaders, async (headers) => {
    const login = await findLogin(deps.db, email);
    let response = await sendPassword(headers);
    if (!response.ok) return response;
    if (!login) throw wrongCredentials();
    if ((await response.clone().json()).twoFactorRedirect) {
      const cookies = response.headers.getSetCookie().map((it) => it.replace(/;.*/, ""));
      headers.set("cookie", cookies.join("; "));
      response = await sendCode(deps, headers, login.userId, normalizeTypedCode(code));
    }
    await requireLoginUnchanged(deps.db, login, sessionTokenOf(response));
    return response;
  });
}

function sendCode(deps: AuthDependencies, headers: Headers, userId: string, code: string) {
  if (!code) {
    const message = "Enter the code from your authenticator app, or a recovery code.";
    throw new Refusal("UNAUTHORIZED", message, { reason: "code_required" });
  }
  const { api } = deps.auth;
  const request = { body: { code }, headers, asResponse: true } as const;
  return checkCode(deps, userId, code, () =>
    isAuthenticatorCode(code) ? api.verifyTOTP(request) : api.verifyBackupCode(request),
  );
}

/**
 * Signs in or up, and takes the caller's guest along. better-auth could do that, and is kept from it
 * by not seeing the session: it takes a database error for "no guest" and replaces the cookie anyway,
 * which would cut a customer off from a payment under way.
 */
export async function withGuest(
  { db, visitorOf, onGuestSignIn }: AuthDependencies,
  requestHeaders: Headers,
  send: Send,
): Promise<Response> {
  const earlier = await visitorOf(requestHeaders).findCustomer();
  const headers = new Headers(requestHeaders);
  headers.delete("cookie");
  headers.delete("authorization");
  const response = await send(headers);
  if (response.ok && earlier?.email === null) {
    await onGuestSignIn(earlier);
    await linkGuest(db, earlier, (await response.clone().json()).user);
  }
  return response;
}
