import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { anonymous } from "better-auth/plugins/anonymous";
import { bearer } from "better-auth/plugins/bearer";
import { drizzle } from "drizzle-orm/postgres-js";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import type { Outbox } from "../mail/outbox";
import type { Runtime } from "../runtime/runtime";
import { resignSession } from "./bearer";
import { queuedHashing } from "./logins";
import { passwordChanges } from "./password-changes";
import * as schema from "./schema";
import { twoFactorPlugin } from "./two-factor";

const DAY_SECONDS = 86_400;

export function createAuth({ db, pool, config, log }: Runtime, outbox: Outbox) {
  return betterAuth({
    baseURL: config.publicUrl,
    // `serveAuth` has refused every foreign Origin by now. Under `next dev` there are several own ones.
    trustedOrigins: (request) => [request?.headers.get("origin")],
    secret: config.appSecret,
    database: drizzleAdapter(drizzle({ client: pool, schema, casing: "snake_case" }), {
      provider: "pg",
      usePlural: true,
    }),
    user: { additionalFields: { isStaff: { type: "boolean", input: false, defaultValue: false } } },
    emailAndPassword: {
      enabled: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
      password: queuedHashing,
      sendResetPassword: ({ user, token }) =>
        outbox.queue(db, {
          recipient: user.email,
          subject: "Reset your password",
          body:
            `Choose a new password within the hour:\n${outbox.link(`/account/reset?token=${token}`)}` +
            "\n\nIf you did not ask for this, ignore it. Nothing has changed.",
        }),
    },
    hooks: { before: resignSession(config.fallbackSecrets) },
    plugins: [
      anonymous(),
      passwordChanges(db),
      twoFactorPlugin(config),
      // Page scripts can read a session's unsigned token from `get-session`, so it must open nothing.
      bearer({ requireSignature: true }),
    ],
    // The cookie is a guest's only way back to their list of orders.
    session: { expiresIn: 90 * DAY_SECONDS, updateAge: DAY_SECONDS },
    // Its limiter counts in one instance's memory, and too low for a shared address. See `serveAuth`.
    rateLimit: { enabled: false },
    advanced: {
      database: { joins: true },
      cookiePrefix: "payonce",
      useSecureCookies: config.publicUrl.startsWith("https:"),
    },
    telemetry: { enabled: false },
    logger: { log: (level, message, err) => log[level]({ err }, message) },
    // Thrown to `serveAuth`, since its own report would print the failed query's parameters.
    onAPIError: { throw: true },
  });
}

export type Auth = ReturnType<typeof createAuth>;
