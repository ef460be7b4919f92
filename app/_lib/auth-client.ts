import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { createAuthClient } from "better-auth/client";
import { twoFactorClient } from "better-auth/client/plugins";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { UNREACHABLE } from "./client";

export const authClient = createAuthClient({
  plugins: [twoFactorClient()],
  fetchOptions: { timeout: DEFAULT_TIMINGS.tryTimeoutMs },
});

export interface AuthProblem {
  field?: "email" | "password" | "code";
  message: string;
}

interface ErrorBody {
  /** better-auth's. */
  code?: string;
  /** Only the shop's own refusals have one, and their messages are fit to show. */
  reason?: string;
  message?: string;
  fieldErrors?: Record<string, string>;
}

/** better-auth's own messages are written for developers. */
const PROBLEMS: Record<string, AuthProblem> = {
  INVALID_EMAIL_OR_PASSWORD: {
    field: "password",
    message: "That email and password don't match an account.",
  },
  USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL: {
    field: "email",
    message: "This email already has an account. Sign in instead.",
  },
  PASSWORD_TOO_SHORT: {
    field: "password",
    message: `Use at least ${PASSWORD_LENGTH.min} characters.`,
  },
  INVALID_PASSWORD: { field: "password", message: "That is not your password." },
  TOTP_ALREADY_ENABLED: { message: "It has been turned on already. Reload the page." },
  TWO_FACTOR_NOT_ENABLED: { message: "It has been turned off. Reload the page." },
  INVALID_TOKEN: { message: "This link has expired or has been used. Ask for a new one." },
};

export type AuthCall<Answer> = Promise<{ data: Answer | null; error: ErrorBody | null }>;

/** Waits for a call of `authClient`, and words any failure for the customer. */
export async function settle<Answer>(
  call: AuthCall<Answer>,
): Promise<{ problem: AuthProblem } | { problem?: undefined; answer: Answer }> {
  const { data, error } = await call.catch(() => ({ data: null, error: null }));
  // A captive portal's page is a 200 too, and a proxy's error page has no message.
  if (data && typeof data === "object") return { answer: data };
  return { problem: error?.message ? readProblem(error) : { message: UNREACHABLE } };
}

function readProblem({ code = "", reason, message, fieldErrors = {} }: ErrorBody): AuthProblem {
  const { email, newPassword, password = newPassword } = fieldErrors;
  if (email) return { field: "email", message: email };
  if (password) return { field: "password", message: password };
  const isAboutCode = reason === "code_required" || reason === "wrong_code";
  if (reason && message) return { field: isAboutCode ? "code" : undefined, message };
  return PROBLEMS[code] ?? { message: "Something went wrong on our side. Please try again." };
}
