import type { BetterAuthPlugin } from "better-auth";
import { APIError, createAuthEndpoint, sensitiveSessionMiddleware } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";
import type { Database } from "../db/client";
import {
  findLogin,
  findResetLogin,
  isLongEnough,
  type Login,
  minPasswordLength,
  replacePassword,
  requireLoginUnchanged,
} from "./logins";

const resetBody = z.object({ token: z.string().default(""), newPassword: z.string() });

const changeBody = z.object({
  currentPassword: z.string(),
  newPassword: z.string(),
  revokeOtherSessions: z.boolean().optional(),
});

const invalidLink = () =>
  new APIError("BAD_REQUEST", { code: "INVALID_TOKEN", message: "Invalid token" });
const invalidPassword = () =>
  new APIError("BAD_REQUEST", { code: "INVALID_PASSWORD", message: "Invalid password" });

/**
 * Takes the place of better-auth's two endpoints, with the same answers. Its own write the password
 * unconditionally, so a change or an older link that races a reset would overwrite it.
 */
export function passwordChanges(db: Database) {
  const resetPassword = createAuthEndpoint(
    "/reset-password",
    { method: "POST", body: resetBody },
    async (ctx) => {
      const login = await findResetLogin(db, ctx.body.token);
      if (!login) throw invalidLink();
      requireLongEnough(ctx.body.newPassword, login);
      const hash = await ctx.context.password.hash(ctx.body.newPassword);
      if (!(await replacePassword(db, login, hash))) throw invalidLink();
      return ctx.json({ status: true });
    },
  );

  const changePassword = createAuthEndpoint(
    "/change-password",
    { method: "POST", body: changeBody, use: [sensitiveSessionMiddleware] },
    async (ctx) => {
      const { currentPassword, newPassword, revokeOtherSessions: replacesOwn } = ctx.body;
      const { password, internalAdapter } = ctx.context;
      const { user, session: own } = ctx.context.session;
      const login = await findLogin(db, user.email);
      if (!login?.hash || login.userId !== user.id) throw invalidPassword();
      requireLongEnough(newPassword, login);
      if (!(await password.verify({ hash: login.hash, password: currentPassword }))) {
        throw invalidPassword();
      }
      const hash = await password.hash(newPassword);
      if (!(await replacePassword(db, login, hash, replacesOwn ? undefined : own.token))) {
        throw invalidPassword();
      }
      if (!replacesOwn) return ctx.json({ token: null, user });

      const session = await internalAdapter.createSession(user.id);
      await requireLoginUnchanged(db, { ...login, hash }, session.token);
      await setSessionCookie(ctx, { session, user });
      return ctx.json({ token: session.token, user });
    },
  );

  return {
    id: "password-changes",
    endpoints: { resetPassword, changePassword },
  } satisfies BetterAuthPlugin;
}

function requireLongEnough(newPassword: string, login: Login): void {
  if (isLongEnough(newPassword, login)) return;
  const message = `Use at least ${minPasswordLength(login)} characters.`;
  const fieldErrors = { newPassword: message };
  throw new APIError("BAD_REQUEST", { code: "PASSWORD_TOO_SHORT", message, fieldErrors });
}
