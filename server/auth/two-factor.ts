import { generateRandomString, symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";
import { twoFactor } from "better-auth/plugins/two-factor";
import { and, eq } from "drizzle-orm";
import { withoutInvisible } from "@/lib/invisible";
import { fromNow } from "../db/sql";
import { Refusal, unavailable } from "../refusal";
import type { Config } from "../runtime/config";
import type { Runtime } from "../runtime/runtime";
import type { RateLimits } from "./rate-limit";
import { twoFactors, verifications } from "./schema";

/** A code is accepted for 90 s. The rest allows for a server whose clock is off. */
const USED_CODE_MS = 3_600_000;

export function twoFactorPlugin({ publicUrl }: Config) {
  return twoFactor({
    issuer: new URL(publicUrl).hostname,
    // The plugin counts a guess after checking it, so parallel guesses would all pass. See `checkCode`.
    accountLockout: { enabled: false },
    backupCodeOptions: {
      // The plugin's codes mix cases and digits, which are easy to misread on paper.
      customBackupCodesGenerate: () =>
        Array.from({ length: 10 }, () => generateRandomString(12, "a-z")),
    },
  });
}

export const isAuthenticatorCode = (code: string) => /^\d{6}$/.test(code);

/** Apps and printed lists show a code in groups, and a phone may capitalize it. */
export const normalizeTypedCode = (typed: string) =>
  withoutInvisible(typed).normalize("NFKC").replace(/[\s-]/g, "").toLowerCase();

/** Has better-auth check a code, with a limit on guesses, and lets each code work only once. */
export async function checkCode(
  deps: Runtime & { limits: RateLimits },
  userId: string,
  code: string,
  verify: () => Promise<Response>,
): Promise<Response> {
  await deps.limits.wrongCodes(userId);
  // The plugin uses up a recovery code, but would take an authenticator's again.
  if (isAuthenticatorCode(code)) {
    const id = `used-code:${userId}:${code}`;
    const { count } = await deps.db
      .insert(verifications)
      .values({ id, identifier: id, value: "", expiresAt: fromNow(USED_CODE_MS) })
      .onConflictDoNothing();
    if (count === 0) throw wrongCode();
  }
  await reencryptTwoFactorSecrets(deps, userId);
  const response = await verify();
  if (!response.ok) throw response.status < 500 ? wrongCode() : unavailable();
  await deps.limits.wrongCodes.giveBack(userId);
  return response;
}

function wrongCode(): Refusal {
  return new Refusal("UNAUTHORIZED", "That code is wrong, or has been used. Try the next one.", {
    reason: "wrong_code",
  });
}

/**
 * better-auth encrypts authenticator keys and recovery codes with APP_SECRET, so replacing it would
 * lock staff out. This encrypts afresh what a fallback encrypted, for one user or for all.
 */
export async function reencryptTwoFactorSecrets({ db, config, log }: Runtime, userId?: string) {
  async function reencrypt(data: string): Promise<string> {
    for (const key of [config.appSecret, ...config.fallbackSecrets]) {
      const plain = await symmetricDecrypt({ key, data }).catch(() => undefined);
      if (plain === undefined) continue;
      return key === config.appSecret
        ? data
        : symmetricEncrypt({ key: config.appSecret, data: plain });
    }
    log.error("A two-factor key needs a secret that APP_SECRET_FALLBACKS lacks");
    return data;
  }

  const whose = userId ? eq(twoFactors.userId, userId) : undefined;
  for (const row of await db.select().from(twoFactors).where(whose)) {
    const secret = await reencrypt(row.secret);
    const backupCodes = await reencrypt(row.backupCodes);
    if (secret === row.secret && backupCodes === row.backupCodes) continue;
    await db
      .update(twoFactors)
      .set({ secret, backupCodes })
      // Conditional, so that a recovery code that was used meanwhile stays used.
      .where(and(eq(twoFactors.id, row.id), eq(twoFactors.backupCodes, row.backupCodes)));
  }
}
