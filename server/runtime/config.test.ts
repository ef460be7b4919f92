import { expect, test } from "vitest";
import { createConfig, readStripeConfig } from "./config";
import { readSettings } from "./settings";

const live = { STRIPE_SECRET_KEY: "sk_live_1", STRIPE_PUBLISHABLE_KEY: "pk_live_1" };
const production = {
  ...live,
  NODE_ENV: "production",
  DATABASE_URL: "postgres://localhost/shop",
  APP_SECRET: "s".repeat(32),
  APP_URL: " https://Shop.example/ ",
  STRIPE_WEBHOOK_SECRET: "whsec_1",
  SMTP_URL: "off",
};

test("seven settings are all that production needs", () => {
  const settings = readSettings(production);
  expect(createConfig(settings, readStripeConfig(settings), settings.APP_SECRET)).toMatchObject({
    appUrl: "https://shop.example",
    mode: "live",
    cardForm: { kind: "stripe", publishableKey: "pk_live_1" },
  });
});

test.each([
  [live, "DATABASE_URL is needed with a live key"],
  [{ STRIPE_SECRET_KEY: "sk_test_1" }, "must be set together"],
  [{ ...production, STRIPE_API_URL: "http://127.0.0.1:1" }, "cannot be used with a live key"],
  [{ ...production, STRIPE_PUBLISHABLE_KEY: "pk_test_1" }, "must both be live keys or both"],
  [{ ...production, STRIPE_PUBLISHABLE_KEY: "sk_live_1" }, "STRIPE_PUBLISHABLE_KEY must start"],
  [{ ...production, APP_URL: "http://shop.example" }, "APP_URL must use https"],
  [{ ...production, APP_URL: "http://127.0.0.1.example" }, "APP_URL must use https"],
  [{ ...production, APP_URL: "shop.example" }, "APP_URL must be an http or https URL"],
  [{ ...production, APP_URL: "https://shop.example/store" }, "APP_URL must be an origin"],
  [{ ...production, APP_SECRET: "short" }, "APP_SECRET must have at least 32"],
  [{ ...production, APP_SECRET: " " }, "APP_SECRET is not set"],
  [{ IDEMPOTENCY_WAIT_MS: "5s" }, "IDEMPOTENCY_WAIT_MS must be a whole number from 0"],
])("case %# is refused", (env, message) => {
  expect(() => readSettings(env)).toThrow(message);
});
