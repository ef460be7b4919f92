import { z } from "zod";
import { admit, plainError } from "../http";
import { Refusal } from "../refusal";
import type { Runtime } from "../runtime";
import type { Auth } from "./better-auth";
import { clientHashOf } from "./client-address";
import type { RateLimits } from "./rate-limit";

/** The part of better-auth that is served. Guests are started by the cart, under their own limit. */
const PATHS =
  /^\/api\/auth\/(get-session|sign-up\/email|sign-in\/email|sign-out|request-password-reset|reset-password|change-password)$/;

// PostgreSQL cannot store a NUL.
const text = z
  .string()
  .max(254)
  .regex(/^[^\0]*$/);

/** Only these fields go on. better-auth's others would become redirects and stored values. */
const bodySchema = z
  .object({
    // A phone's keyboard often leaves a space after an address.
    email: text.trim().toLowerCase(),
    ...{ name: text, token: text, password: text, currentPassword: text, newPassword: text },
    revokeOtherSessions: z.boolean(),
  })
  .partial();

type Dependencies = Runtime & { auth: Auth; limits: RateLimits };

export async function serveAuth(deps: Dependencies, incoming: Request): Promise<Response> {
  const { auth, config, limits, log } = deps;
  try {
    const request = await admit(config, incoming);
    const { url, method, headers } = request;
    const path = new URL(url).pathname.match(PATHS)?.[1];
    if (!path)
      throw new Refusal("NOT_FOUND", "There is no such endpoint.", { reason: "unknown_path" });
    if (method !== "POST" || path === "sign-out") return await auth.handler(request);

    const body = bodySchema.safeParse(await request.json().catch(() => null)).data;
    if (!body) {
      throw new Refusal("BAD_REQUEST", "Send a JSON object, with texts of up to 254 characters.", {
        reason: "invalid_input",
      });
    }
    const client = clientHashOf(headers, config);
    await limits.accountRequests(client);
    // By address too, or anyone could lock a customer out by guessing at their password.
    if (path === "sign-in/email") await limits.signIns(`${client} ${JSON.stringify(body.email)}`);
    if (path === "request-password-reset")
      await limits.resetMails(JSON.stringify(body.email ?? ""));
    return await auth.handler(
      new Request(url.replace(/\?.*/, ""), { method, headers, body: JSON.stringify(body) }),
    );
  } catch (error) {
    return plainError(log, error);
  }
}
