import { isLiveKey, type Settings } from "./settings";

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

export type Config = ReturnType<typeof createConfig>;

/** Undefined when there are no keys, which is what starts the simulator under `next dev`. */
export function readStripeConfig(settings: Settings): StripeConfig | undefined {
  if (!settings.STRIPE_SECRET_KEY) return undefined;
  return {
    secretKey: settings.STRIPE_SECRET_KEY,
    // Only a command may be without it.
    publishableKey: settings.STRIPE_PUBLISHABLE_KEY ?? "",
    webhookSecret: settings.STRIPE_WEBHOOK_SECRET,
    apiUrl: settings.STRIPE_API_URL,
  };
}

/** Where the browser reaches the simulator that `next dev` started, which is on loopback only. */
export const SIMULATOR_RELAY_PATH = "/api/simulator";

export function modeOf({ apiUrl, secretKey }: StripeConfig): PaymentMode {
  if (apiUrl) return "simulated";
  return isLiveKey(secretKey) ? "live" : "test";
}

export function cardFormOf(settings: Settings, stripe: StripeConfig): CardFormConfig {
  const { publishableKey } = stripe;
  return stripe.apiUrl && settings.STRIPE_CARD_FORM !== "element"
    ? { kind: "test", publishableKey, apiUrl: settings.STRIPE_API_URL ?? SIMULATOR_RELAY_PATH }
    : { kind: "stripe", publishableKey };
}

export function createConfig(settings: Settings, stripe: StripeConfig, appSecret: string) {
  const mode = modeOf(stripe);
  const publicUrl = settings.APP_URL ?? `http://localhost:${settings.PORT}`;
  const smtpUrl = settings.SMTP_URL;
  return {
    /** Undefined under `next dev`, which answers at whatever address it is reached. */
    appUrl: settings.APP_URL,
    /** Where links in mail lead. */
    publicUrl,
    /** `next dev` with no real money at stake: on its own machine, the console opens without a password. */
    isDemo: process.env.NODE_ENV === "development" && mode !== "live",
    mail: {
      /** `inbox` keeps mail for a page under `next dev`. */
      transport: smtpUrl === "off" ? "off" : smtpUrl ? { smtpUrl } : "inbox",
      from: settings.MAIL_FROM ?? `no-reply@${new URL(publicUrl).hostname}`,
    },
    appSecret,
    /** Accepted for reading cookies and stored answers, while `appSecret` is being replaced. */
    fallbackSecrets: settings.APP_SECRET_FALLBACKS,
    /** Undefined on the embedded database. */
    databaseUrl: settings.DATABASE_URL,
    mode,
    stripe,
    cardForm: cardFormOf(settings, stripe),
    idempotency: {
      waitMs: settings.IDEMPOTENCY_WAIT_MS,
      leaseMs: settings.IDEMPOTENCY_LEASE_MS,
      retentionHours: settings.IDEMPOTENCY_RETENTION_HOURS,
    },
    reconciler: {
      paymentsPerSecond: settings.RECONCILER_PAYMENTS_PER_SECOND,
      cronSecret: settings.CRON_SECRET,
    },
    /** Each count is for one hour. */
    limits: {
      trustedProxies: settings.TRUSTED_PROXIES,
      guestsPerAddress: settings.RATE_LIMIT_GUESTS_PER_HOUR,
      accountRequestsPerAddress: settings.RATE_LIMIT_ACCOUNT_REQUESTS_PER_HOUR,
      failuresPerAddress: settings.RATE_LIMIT_FAILURES_PER_ADDRESS_PER_HOUR,
      failuresPerCustomer: settings.RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR,
    },
  } as const;
}
