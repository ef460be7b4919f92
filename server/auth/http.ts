import { z } from "zod";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { Refusal } from "../refusal";
import { admit, headersFor, plainError } from "../runtime/http";
import { withOneCredential } from "./bearer";
import { loginEmail, mailboxOf } from "./email";
import { restoreGuest } from "./parked-guest";
import { clientHashOf } from "./rate-limit";
import { type AuthDependencies, signIn, withGuest } from "./sign-in";
import { normalizeTypedCode } from "./two-factor";
import { isSetupStep, takeSetupStep } from "./two-factor-setup";

/** The part of better-auth that is served. Guests are started by the cart, under their own limit. */
const PATHS = [
  ...["get-session", "sign-up/email", "sign-in/email", "sign-out"],
  ...["request-password-reset", "reset-password", "change-password"],
];

const text = (max: number) =>
  z
    .string("Fill this in.")
    .max(max, `Use at most ${max} characters.`)
    // PostgreSQL cannot store a NUL.
    .regex(/^[^\0]*$/, "Remove the invisible control characters.");

const password = text(PASSWORD_LENGTH.max);

/** Only these fields go on. better-auth's others would become redirects and stored values. */
const authRequest = z
  .object(
    {
      email: loginEmail,
      name: text(254),
      token: text(254),
      code: text(254).overwrite(normalizeTypedCode),
      ...{ password, currentPassword: password, newPassword: password },
      revokeOtherSessions: z.boolean("revokeOtherSessions must be true or false."),
    },
    "We couldn't read that request. Reload the page and try again.",
  )
  .partial();

export async function serveAuth(deps: AuthDependencies, incoming: Request): Promise<Response> {
  try {
    const request = await admit(deps.config, incoming);
    return await withOneCredential(request.headers, (headers) => answer(deps, request, headers));
  } catch (error) {
    return plainError(deps.log, error);
  }
}

async function answer(
  deps: AuthDependencies,
  request: Request,
  headers: Headers,
): Promise<Response> {
  const { auth } = deps;
  const { url, method } = request;
  const path = new URL(url).pathname.replace(/^\/api\/auth\//, "");
  if (!PATHS.includes(path) && !isSetupStep(path))
    throw new Refusal("NOT_FOUND", "There is no such endpoint.", { reason: "unknown_path" });
  if (method !== "POST") return auth.handler(new Request(url, { method, headers }));
  if (path === "sign-out") return signOut(deps, new Request(request, { headers }));

  const { data: body, error } = authRequest.safeParse(await request.json().catch(() => null));
  if (error) return invalidInput(error);
  await limitAccountRequest(deps, headers, path, body.email);
  const send = (sent: Headers) =>
    auth.handler(
      new Request(url.replace(/\?.*/, ""), { method, headers: sent, body: JSON.stringify(body) }),
    );
  if (path === "sign-in/email") return signIn(deps, headers, body, send);
  if (path === "sign-up/email") return withGuest(deps, headers, send);
  if (!isSetupStep(path)) return send(headers);
  return takeSetupStep(deps, headers, { step: path, code: body.code ?? "" }, () => send(headers));
}

function invalidInput({ issues }: z.ZodError): Response {
  const fieldErrors = Object.fromEntries(issues.map((it) => [it.path[0] ?? "input", it.message]));
  const message = Object.values(fieldErrors).join(" ");
  const init = { status: 400, headers: headersFor(undefined) };
  return Response.json({ message, reason: "invalid_input", fieldErrors }, init);
}

async function signOut(deps: AuthDependencies, request: Request): Promise<Response> {
  const { auth, config } = deps;
  const response = await auth.handler(request);
  if (!response.ok) return response;
  // better-auth reports success when the database fails. This throws, so the cookie stays for a retry.
  await deps.visitorOf(request.headers).signOut();
  if (config.isDemo) {
    for (const cookie of await restoreGuest(auth, request.headers))
      response.headers.append("Set-Cookie", cookie);
  }
  return response;
}

/** `path` is better-auth's. Signing in for a cookie and for a token count against the same limits. */
export async function limitAccountRequest(
  { config, limits }: AuthDependencies,
  headers: Headers,
  path: string,
  email = "",
): Promise<void> {
  const client = clientHashOf(headers, config);
  await limits.accountRequests(client);
  // By address too, or anyone could lock a customer out by guessing at their password.
  if (path === "sign-in/email") await limits.signIns(`${client} ${JSON.stringify(email)}`);
  if (path === "request-password-reset") await limits.resetMails(mailboxOf(email));
}
