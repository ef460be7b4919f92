import { parseCookies } from "better-auth/cookies";
import type { Auth } from "./better-auth";

// The demo's console signs a browser in to an account that every browser shares. The guest must not
// be linked to that, so their session waits in a second cookie until the browser signs out again.

async function cookiesOf(auth: Auth, headers: Headers) {
  const { name, attributes } = (await auth.$context).authCookies.sessionToken;
  const sent = parseCookies(headers.get("cookie") ?? "");
  const secure = attributes.secure ? "; Secure" : "";
  const set = (cookie: string, value: string) =>
    `${cookie}=${encodeURIComponent(value)}; Max-Age=${value ? attributes.maxAge : 0}; Path=/; HttpOnly; SameSite=Lax${secure}`;
  const parkedName = `${name}_parked`;
  return { name, parkedName, session: sent.get(name), parked: sent.get(parkedName), set };
}

/** The `Set-Cookie` values that put the caller's session aside. */
export async function parkGuest(auth: Auth, headers: Headers): Promise<string[]> {
  const { parkedName, session, set } = await cookiesOf(auth, headers);
  return session ? [set(parkedName, session)] : [];
}

/** The `Set-Cookie` values that make the parked session the browser's own again. */
export async function restoreGuest(auth: Auth, headers: Headers): Promise<string[]> {
  const { name, parkedName, parked, set } = await cookiesOf(auth, headers);
  return parked ? [set(name, parked), set(parkedName, "")] : [];
}

/** The `Cookie` header that the parked guest would send. */
export async function findParkedCookie(auth: Auth, headers: Headers): Promise<string | undefined> {
  const { name, parked } = await cookiesOf(auth, headers);
  return parked && `${name}=${encodeURIComponent(parked)}`;
}
