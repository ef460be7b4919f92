import { unescape as percentDecode } from "node:querystring";
import { createAuthMiddleware } from "better-auth/api";
import { constantTimeEqual, makeSignature } from "better-auth/crypto";
import { Refusal } from "../refusal";

// A bearer token is the session cookie's signed value, so what holds for one holds for the other.

/** Where better-auth's bearer plugin puts the token, whenever it sets the cookie. */
export const TOKEN_HEADER = "set-auth-token";

/** Ours has one dot, before its signature. */
const JSON_WEB_TOKEN = /^eyJ[\w-]*\.[\w-]+\.[\w-]*$/;

/** Undefined for what a proxy in front of a staging shop adds: Basic, or a JSON Web Token. */
export function bearerTokenOf(headers: Headers | undefined): string | undefined {
  const token = headers?.get("authorization")?.match(/^Bearer\b\s*(.*)$/i)?.[1];
  return token && JSON_WEB_TOKEN.test(token) ? undefined : token;
}

/** The session that better-auth's answer opens or renews, by its token as the database has it. */
export const sessionTokenOf = (response: Response) =>
  response.headers.get(TOKEN_HEADER)?.split(".")[0];

export function invalidToken(message = "The bearer token is wrong, or its session has ended.") {
  return new Refusal("UNAUTHORIZED", message, { reason: "invalid_token" });
}

/**
 * Sends a request to better-auth, and answers each client in its own kind of credential. The plugin
 * alone would put the cookie's value in a header that a page's scripts can read, and would let a
 * cookie stand in for a bad token.
 */
export async function withOneCredential(
  requestHeaders: Headers,
  send: (headers: Headers) => Promise<Response>,
): Promise<Response> {
  const headers = new Headers(requestHeaders);
  const hasToken = bearerTokenOf(headers) !== undefined;
  // A browser names its Origin on every POST, and a GET sets a cookie only if it came with one.
  const mayBeBrowser = headers.has("origin") || headers.has("cookie");
  if (hasToken) headers.delete("cookie");

  const response = await send(headers);
  response.headers.delete("access-control-expose-headers");
  if (hasToken) response.headers.delete("set-cookie");
  else if (mayBeBrowser) response.headers.delete(TOKEN_HEADER);
  return response;
}

/**
 * better-auth checks cookies and tokens against one secret. Replacing it would sign every guest out,
 * and cut them off from their keys and orders, so one that a fallback signed is signed afresh.
 */
export function resignSession(fallbackSecrets: string[]) {
  return createAuthMiddleware(async (ctx) => {
    const { name, attributes } = ctx.context.authCookies.sessionToken;
    const bearer = bearerTokenOf(ctx.headers);
    for (const secret of fallbackSecrets) {
      const token = await (bearer ? unsign(bearer, secret) : ctx.getSignedCookie(name, secret));
      if (!token) continue;
      const cookie = await ctx.setSignedCookie(name, token, ctx.context.secret, attributes);
      const headers = new Headers(ctx.headers);
      headers.set("cookie", cookie.replace(/;.*/, ""));
      return { context: { headers } };
    }
  });
}

async function unsign(signed: string, secret: string): Promise<string | undefined> {
  const [token = "", signature = ""] = percentDecode(signed).split(".");
  return constantTimeEqual(signature, await makeSignature(token, secret)) ? token : undefined;
}
