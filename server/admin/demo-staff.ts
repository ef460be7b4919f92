import { createHmac } from "node:crypto";
import { isAPIError } from "better-auth/api";
import type { Auth } from "../auth/better-auth";
import { saveStaffLogin } from "../auth/staff";
import { plainError } from "../http";
import { Refusal } from "../refusal";
import type { Runtime } from "../runtime";
import { requireOwnOrigin } from "./own-origin";

/** A reserved domain, so that mail for staff reaches nobody if SMTP_URL is set. */
const DEMO_EMAIL = "demo-staff@payonce.invalid";

type Dependencies = Runtime & { auth: Auth };

/** Answers the banner's form under `next dev`: signs the browser in as staff, and opens the console. */
export async function serveDemoStaff(deps: Dependencies, { headers }: Request): Promise<Response> {
  try {
    if (!deps.config.isDemo) {
      throw new Refusal("NOT_FOUND", "There is no such endpoint.", { reason: "unknown_path" });
    }
    requireOwnOrigin(deps.config, headers);
    const cookies = (await signIn(deps, headers)).getSetCookie();
    return new Response(null, {
      status: 303,
      // Relative, because Next names this server localhost, which a phone cannot reach.
      headers: [
        ["Location", "/admin"],
        ...cookies.map((it): [string, string] => ["Set-Cookie", it]),
      ],
    });
  } catch (error) {
    return plainError(deps.log, error);
  }
}

async function signIn({ auth, config, db }: Dependencies, headers: Headers): Promise<Headers> {
  // Stable, because saving a new password would sign every other browser out of the console.
  const password = createHmac("sha256", config.appSecret).update(DEMO_EMAIL).digest("base64url");
  // With the request's cookie, so that a guest's cart and orders follow them.
  const attempt = () =>
    auth.api.signInEmail({ body: { email: DEMO_EMAIL, password }, headers, returnHeaders: true });

  const existing = await attempt().catch((error) => {
    if (!isAPIError(error)) throw error;
  });
  if (existing?.response.user.isStaff) return existing.headers;
  await saveStaffLogin(db, DEMO_EMAIL, password);
  return (await attempt()).headers;
}
