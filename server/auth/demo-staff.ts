import { createHmac } from "node:crypto";
import { Refusal } from "../refusal";
import { plainError, requireOwnOrigin } from "../runtime/http";
import { isFromOwnMachine } from "./own-machine";
import { parkGuest } from "./parked-guest";
import type { AuthDependencies } from "./sign-in";
import { DEMO_EMAIL, saveStaffLogin } from "./staff";

/** Answers the banner's form under `next dev`: signs the browser in as staff, and opens the console. */
export async function serveDemoStaff(
  deps: AuthDependencies,
  { headers }: Request,
): Promise<Response> {
  try {
    if (!deps.config.isDemo || !isFromOwnMachine(headers)) {
      throw new Refusal("NOT_FOUND", "There is no such endpoint.", { reason: "unknown_path" });
    }
    requireOwnOrigin(deps.config, headers, { browsersOnly: true });
    const isGuest = (await deps.visitorOf(headers).findCustomer())?.email === null;
    const cookies = [
      ...(isGuest ? await parkGuest(deps.auth, headers) : []),
      ...(await signIn(deps)).headers.getSetCookie(),
    ];
    return new Response(null, {
      status: 303,
      // Relative, because Next names this server localhost, and the cookie may be for 127.0.0.1.
      headers: [
        ["Location", "/admin"],
        ...cookies.map((it): [string, string] => ["Set-Cookie", it]),
      ],
    });
  } catch (error) {
    return plainError(deps.log, error);
  }
}

async function signIn({ auth, config, db }: AuthDependencies): Promise<Response> {
  // Stable, because saving a new password would sign every other browser out of the console.
  const password = createHmac("sha256", config.appSecret).update(DEMO_EMAIL).digest("base64url");
  const attempt = () =>
    auth.api.signInEmail({ body: { email: DEMO_EMAIL, password }, asResponse: true });

  const existing = await attempt();
  if (existing.ok && (await existing.clone().json()).user.isStaff) return existing;
  await saveStaffLogin(db, DEMO_EMAIL, password);
  return attempt();
}
