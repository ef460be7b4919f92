import { eq } from "drizzle-orm";
import { Refusal, unavailable } from "../refusal";
import { TOKEN_HEADER } from "./bearer";
import { limitAccountRequest } from "./http";
import { wrongCredentials } from "./logins";
import { users } from "./schema";
import { type AuthDependencies, signIn, withGuest } from "./sign-in";

// Sessions for clients with no cookie jar. Each token is of a new session, never of the caller's
// present one, so a page's script cannot trade the cookie for a token.

const EMAIL_TAKEN = "USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL";

interface Credentials {
  email: string;
  password: string;
}

export async function signInForToken(
  deps: AuthDependencies,
  requestHeaders: Headers,
  body: Credentials & { code?: string },
) {
  await limitAccountRequest(deps, requestHeaders, "sign-in/email", body.email);
  const response = await signIn(deps, requestHeaders, body, (headers) =>
    deps.auth.api.signInEmail({ body, headers, asResponse: true }),
  );
  return tokenFrom(deps, response, body);
}

export async function signUpForToken(
  deps: AuthDependencies,
  requestHeaders: Headers,
  body: Credentials & { name: string },
) {
  await limitAccountRequest(deps, requestHeaders, "sign-up/email", body.email);
  const response = await withGuest(deps, requestHeaders, (headers) =>
    deps.auth.api.signUpEmail({ body, headers, asResponse: true }),
  );
  return tokenFrom(deps, response, body);
}

async function tokenFrom(
  deps: AuthDependencies,
  response: Response,
  { email }: Credentials,
): Promise<{ token: string }> {
  const token = response.headers.get(TOKEN_HEADER);
  if (response.ok && token) return { token };
  const { code } = await response.json();
  if (code === "INVALID_EMAIL_OR_PASSWORD") throw wrongCredentials();
  // Of sign-ups that race for one email, the losers fail at the unique index.
  const hasLost =
    code === "FAILED_TO_CREATE_USER" && (await deps.db.$count(users, eq(users.email, email))) > 0;
  // The input has been validated, so any other failure is the database's. better-auth logs it.
  if (code !== EMAIL_TAKEN && !hasLost) throw unavailable();
  throw new Refusal(
    "UNPROCESSABLE_CONTENT",
    "This email already has an account. Sign in instead.",
    {
      reason: "email_taken",
    },
  );
}
