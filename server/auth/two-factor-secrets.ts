import { symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";
import { and, eq } from "drizzle-orm";
import type { Runtime } from "../runtime/runtime";
import { twoFactors } from "./schema";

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
