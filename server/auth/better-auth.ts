import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { createAuthMiddleware } from "better-auth/api";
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
    hooks: { before: resignSessionCookie(config.fallbackSecrets) },
    plugins: [anonymous()],
    // The cookie is a guest's only way back to their orders.
    session: { expiresIn: 90 * DAY_SECONDS, updateAge: DAY_SECONDS },
    advanced: { cookiePrefix: "payonce", useSecureCookies: config.appUrl?.startsWith("https:") },
    telemetry: { enabled: false },
    logger: { log: (level, message, err) => log[level]({ err }, message) },
  });
}

/**
 * better-auth checks cookies against one secret. Replacing it would sign every guest out, and cut
 * them off from their keys and orders, so a cookie that a fallback signed is signed afresh.
 */
function resignSessionCookie(fallbackSecrets: string[]) {
  return createAuthMiddleware(async (ctx) => {
    const { name, attributes } = ctx.context.authCookies.sessionToken;
    for (const secret of fallbackSecrets) {
      const token = await ctx.getSignedCookie(name, secret);
      if (!token) continue;
      const cookie = await ctx.setSignedCookie(name, token, ctx.context.secret, attributes);
      const headers = new Headers(ctx.headers);
      headers.set("cookie", cookie.replace(/;.*/, ""));
      return { context: { headers } };
    }
  });
}

export type Auth = ReturnType<typeof createAuth>;
