import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { anonymous } from "better-auth/plugins/anonymous";
import type { Config } from "../config";
import type { Database } from "../db/client";
import type { Logger } from "../log";
import { accounts, sessions, users, verifications } from "./schema";

const DAY_SECONDS = 86_400;

export function createAuth(db: Database, config: Config, log: Logger) {
  return betterAuth({
    baseURL: config.appUrl ?? "http://localhost",
    secret: config.appSecret,
    database: drizzleAdapter(db, {
      provider: "pg",
      usePlural: true,
      schema: { accounts, sessions, users, verifications },
    }),
    plugins: [anonymous()],
    // The cookie is a guest's only way back to their orders.
    session: { expiresIn: 90 * DAY_SECONDS, updateAge: DAY_SECONDS },
    advanced: { cookiePrefix: "payonce", useSecureCookies: config.appUrl?.startsWith("https:") },
    telemetry: { enabled: false },
    logger: { log: (level, message, err) => log[level]({ err }, message) },
  });
}

export type Auth = ReturnType<typeof createAuth>;
