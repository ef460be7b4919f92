import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import { UNREACHABLE } from "./client";

export type AuthEndpoint =
  | "sign-in/email"
  | "sign-up/email"
  | "sign-out"
  | "request-password-reset"
  | "reset-password"
  | `two-factor/${"enable" | "verify-totp" | "generate-backup-codes" | "disable"}`;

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

type AuthReply<Answer> = { problem: AuthProblem } | { problem?: undefined; answer: Answer };

/** Plain fetch keeps better-auth's client out of every page. */
export async function askAuth<Answer>(
  endpoint: AuthEndpoint,
  body = {},
): Promise<AuthReply<Answer>> {
  try {
    const response = await fetch(`/api/auth/${endpoint}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs),
    });
    // Read even on success, since a captive portal's page is a 200 too.
    const answer = await response.json();
    return response.ok ? { answer } : { problem: readProblem(answer) };
  } catch {
    return { problem: { message: UNREACHABLE } };
  }
}

function readProblem({ code = "", reason, message, fieldErrors = {} }: ErrorBody): AuthProblem {
  const { email, newPassword, password = newPassword } = fieldErrors;
  if (email) return { field: "email", message: email };
  if (password) return { field: "password", message: password };
  const isAboutCode = reason === "code_required" || reason === "wrong_code";
  if (reason && message) return { field: isAboutCode ? "code" : undefined, message };
  return PROBLEMS[code] ?? { message: "Something went wrong on our side. Please try again." };
}
