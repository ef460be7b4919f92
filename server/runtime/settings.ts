import { z } from "zod";

/** Where `next dev` keeps its database, simulator state and secret. */
export const DATA_DIRECTORY = ".data";

/** A reason not to start that whoever runs the command can fix, so it is shown with no stack. */
export class SetupError extends Error {
  override name = "SetupError";
}

const REQUIRED_IN_PRODUCTION = [
  "DATABASE_URL",
  "APP_SECRET",
  "APP_URL",
  "STRIPE_SECRET_KEY",
  "STRIPE_PUBLISHABLE_KEY",
  "STRIPE_WEBHOOK_SECRET",
  "SMTP_URL",
] as const;

const origin = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true })
  .refine((url) => new URL(url).pathname === "/", "must be an origin, with no path")
  .transform((url) => new URL(url).origin);

const wholeNumber = (min: number, max: number, fallback: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error).default(fallback);
};

const secret = z.string().min(32, "must have at least 32 characters");

const settingRules = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must start with postgres://")
    .optional(),
  DATABASE_POOL_SIZE: wholeNumber(1, 500, 10),
  APP_SECRET: secret.optional(),
  APP_SECRET_FALLBACKS: z
    .string()
    .transform((list) => list.split(",").map((it) => it.trim()))
    .pipe(z.array(secret))
    .default([]),
  APP_URL: origin.optional(),
  STRIPE_SECRET_KEY: z
    .string()
    .regex(
      /^([sr]k_(test|live)|rkcs_test)_/,
      "must start with sk_test_, sk_live_, rk_test_, rk_live_ or rkcs_test_",
    )
    .optional(),
  STRIPE_PUBLISHABLE_KEY: z
    .string()
    .regex(/^pk_(test|live)_/, "must start with pk_test_ or pk_live_")
    .optional(),
  STRIPE_WEBHOOK_SECRET: z.string().startsWith("whsec_", "must start with whsec_").optional(),
  STRIPE_API_URL: origin.optional(),
  STRIPE_CARD_FORM: z.literal("element", "must be element, or unset").optional(),
  SMTP_URL: z
    .string()
    .regex(/^(smtps?:\/\/.+|off)$/, "must start with smtp:// or smtps://, or be off")
    .optional(),
  MAIL_FROM: z.string().includes("@", "must have an email address").optional(),
  PORT: wholeNumber(0, 65_535, 3_000),
  IDEMPOTENCY_WAIT_MS: wholeNumber(0, 14_000, 5_000),
  IDEMPOTENCY_LEASE_MS: wholeNumber(300, 60_000, 6_000),
  IDEMPOTENCY_RETENTION_HOURS: wholeNumber(24, 100_000, 7 * 24),
  RECONCILER: z.enum(["on", "off"], "must be on or off").default("on"),
  // A payment takes up to three calls, and a Stripe sandbox allows 25 a second.
  RECONCILER_PAYMENTS_PER_SECOND: wholeNumber(1, 1_000, 8),
  CRON_SECRET: z.string().min(16, "must have at least 16 characters").optional(),
  TRUSTED_PROXIES: wholeNumber(1, 10, 1),
  RATE_LIMIT_GUESTS_PER_HOUR: wholeNumber(1, 1e9, 2_000),
  RATE_LIMIT_FAILURES_PER_ADDRESS_PER_HOUR: wholeNumber(1, 1e9, 200),
  RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR: wholeNumber(1, 1e9, 15),
  RATE_LIMIT_ACCOUNT_REQUESTS_PER_HOUR: wholeNumber(1, 1e9, 1_000),
  OTEL_EXPORTER_OTLP_ENDPOINT: z.url("must be a URL").optional(),
  LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
});

export type Settings = z.infer<typeof settingRules>;

/**
 * Reads the environment, and names every setting that is missing or wrong in one error. A command
 * uses few of them, and asks for those itself.
 */
export function readSettings(
  env: Record<string, string | undefined>,
  user: "server" | "command" = "server",
): Settings {
  const given = Object.fromEntries(
    Object.keys(settingRules.shape).map((name) => [name, env[name]?.trim() || undefined]),
  );
  const isProduction = env.NODE_ENV === "production";
  const required = isProduction && user === "server" ? REQUIRED_IN_PRODUCTION : [];
  const missing = required.filter((name) => !given[name]);
  const parsed = settingRules.safeParse(given);
  const problems = [
    ...missing.map((name) => `${name} is not set`),
    ...(parsed.success
      ? user === "server"
        ? findConflicts(parsed.data, isProduction)
        : []
      : parsed.error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}`)),
  ];
  if (!parsed.success || problems.length > 0) {
    throw new SetupError(`Check these settings:\n- ${problems.join("\n- ")}`);
  }
  return parsed.data;
}

function findConflicts(settings: Settings, isProduction: boolean): string[] {
  const { STRIPE_SECRET_KEY: secretKey, STRIPE_PUBLISHABLE_KEY: publishableKey } = settings;
  const isLive = isLiveKey(secretKey);
  const conflicts = [
    !isProduction &&
      !secretKey !== !publishableKey &&
      "STRIPE_SECRET_KEY and STRIPE_PUBLISHABLE_KEY must be set together",
    secretKey &&
      publishableKey &&
      isLive !== isLiveKey(publishableKey) &&
      "STRIPE_SECRET_KEY and STRIPE_PUBLISHABLE_KEY must both be live keys or both be test keys",
    !secretKey && settings.STRIPE_API_URL && "STRIPE_API_URL needs STRIPE_SECRET_KEY",
    isLive && settings.STRIPE_API_URL && "STRIPE_API_URL cannot be used with a live key",
    isLive && !settings.DATABASE_URL && "DATABASE_URL is needed with a live key",
    isLive && !isProduction && !settings.SMTP_URL && "SMTP_URL is needed with a live key",
    isProduction &&
      settings.APP_URL?.startsWith("http:") &&
      !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(settings.APP_URL).hostname) &&
      "APP_URL must use https, unless it is a loopback address",
  ];
  return conflicts.filter((conflict): conflict is string => Boolean(conflict));
}

export function isLiveKey(key: string | undefined): boolean {
  return /^.k_live_/.test(key ?? "");
}
