import { z } from "zod";

export type PaymentMode = "simulated" | "test" | "live";

export type CardFormConfig =
  | { kind: "stripe"; publishableKey: string }
  | { kind: "test"; publishableKey: string; apiUrl: string };

export interface StripeConfig {
  secretKey: string;
  publishableKey: string;
  webhookSecret: string | undefined;
  /** Another origin for the SDK than Stripe's own. */
  apiUrl: string | undefined;
}

export interface Config {
  /** Undefined under `next dev`, which answers at whatever address it is reached. */
  appUrl: string | undefined;
  appSecret: string;
  /** Undefined on the embedded database. */
  databaseUrl: string | undefined;
  mode: PaymentMode;
  stripe: StripeConfig;
  cardForm: CardFormConfig;
  idempotency: { waitMs: number; leaseMs: number };
}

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
] as const;

const origin = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true })
  .refine((url) => new URL(url).pathname === "/", "must be an origin, with no path")
  .transform((url) => new URL(url).origin);

const wholeNumber = (min: number, max: number, fallback: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error).default(fallback);
};

const settingsSchema = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must start with postgres://")
    .optional(),
  DATABASE_POOL_SIZE: wholeNumber(1, 500, 10),
  APP_SECRET: z.string().min(32, "must have at least 32 characters").optional(),
  APP_URL: origin.optional(),
  STRIPE_SECRET_KEY: z
    .string()
    .regex(/^[sr]k_(test|live)_/, "must start with sk_test_, sk_live_, rk_test_ or rk_live_")
    .optional(),
  STRIPE_PUBLISHABLE_KEY: z
    .string()
    .regex(/^pk_(test|live)_/, "must start with pk_test_ or pk_live_")
    .optional(),
  STRIPE_WEBHOOK_SECRET: z.string().startsWith("whsec_", "must start with whsec_").optional(),
  STRIPE_API_URL: origin.optional(),
  STRIPE_CARD_FORM: z.literal("element", "must be element, or unset").optional(),
  IDEMPOTENCY_WAIT_MS: wholeNumber(0, 14_000, 5_000),
  IDEMPOTENCY_LEASE_MS: wholeNumber(300, 60_000, 6_000),
  LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
});

export type Settings = z.infer<typeof settingsSchema>;

/** Reads the environment, and names every setting that is missing or wrong in one error. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.fromEntries(
    Object.keys(settingsSchema.shape).map((name) => [name, env[name]?.trim() || undefined]),
  );
  const isProduction = env.NODE_ENV === "production";
  const missing = isProduction ? REQUIRED_IN_PRODUCTION.filter((name) => !given[name]) : [];
  const parsed = settingsSchema.safeParse(given);
  const problems = [
    ...missing.map((name) => `${name} is not set`),
    ...(parsed.success
      ? findConflicts(parsed.data, isProduction)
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
    isProduction &&
      settings.APP_URL?.startsWith("http:") &&
      !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(settings.APP_URL).hostname) &&
      "APP_URL must use https, unless it is a loopback address",
  ];
  return conflicts.filter((conflict): conflict is string => Boolean(conflict));
}

function isLiveKey(key: string | undefined): boolean {
  return /^.k_live_/.test(key ?? "");
}

/** Undefined when there are no keys, which is what starts the simulator under `next dev`. */
export function readStripeConfig(settings: Settings): StripeConfig | undefined {
  if (!settings.STRIPE_SECRET_KEY || !settings.STRIPE_PUBLISHABLE_KEY) return undefined;
  return {
    secretKey: settings.STRIPE_SECRET_KEY,
    publishableKey: settings.STRIPE_PUBLISHABLE_KEY,
    webhookSecret: settings.STRIPE_WEBHOOK_SECRET,
    apiUrl: settings.STRIPE_API_URL,
  };
}

/** Where the browser reaches the simulator that `next dev` started, which is on loopback only. */
export const SIMULATOR_RELAY_PATH = "/api/simulator";

export function createConfig(settings: Settings, stripe: StripeConfig, appSecret: string): Config {
  const { publishableKey } = stripe;
  const realMode = isLiveKey(stripe.secretKey) ? "live" : "test";
  return {
    appUrl: settings.APP_URL,
    appSecret,
    databaseUrl: settings.DATABASE_URL,
    mode: stripe.apiUrl ? "simulated" : realMode,
    stripe,
    cardForm:
      stripe.apiUrl && settings.STRIPE_CARD_FORM !== "element"
        ? { kind: "test", publishableKey, apiUrl: settings.STRIPE_API_URL ?? SIMULATOR_RELAY_PATH }
        : { kind: "stripe", publishableKey },
    idempotency: { waitMs: settings.IDEMPOTENCY_WAIT_MS, leaseMs: settings.IDEMPOTENCY_LEASE_MS },
  };
}
