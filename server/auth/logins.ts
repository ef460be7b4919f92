import { availableParallelism } from "node:os";
import { hashPassword, verifyPassword } from "better-auth/crypto";
import { and, eq, gt, ne } from "drizzle-orm";
import PQueue from "p-queue";
import { PASSWORD_LENGTH } from "@/lib/protocol";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import { accounts, sessions, users, verifications } from "./schema";

// Checking a password is slow, and no lock is held meanwhile. So a request reads the login first,
// and counts only if that login still stands when it is done.

export type Login = Awaited<ReturnType<typeof selectLogins>>[number];

const loginColumns = {
  userId: users.id,
  isStaff: users.isStaff,
  hasTwoFactor: users.twoFactorEnabled,
  /** Salted, so it changes even if the same password is set again. Null after a cut-off sign-up. */
  hash: accounts.password,
};

const passwordOfUser = and(eq(accounts.userId, users.id), eq(accounts.providerId, "credential"));

const selectLogins = (db: Database) =>
  db.select(loginColumns).from(users).leftJoin(accounts, passwordOfUser);

export async function findLogin(db: Database, email: string): Promise<Login | undefined> {
  const [login] = await selectLogins(db).where(eq(users.email, email));
  return login;
}

export const minPasswordLength = ({ isStaff }: { isStaff: boolean }) =>
  isStaff ? PASSWORD_LENGTH.minForStaff : PASSWORD_LENGTH.min;

/** An emoji counts as one character. */
export const isLongEnough = (password: string, owner: { isStaff: boolean }) =>
  [...password].length >= minPasswordLength(owner);

/**
 * Sets the password, and in the same commit ends the account's sessions, reset links and waits for
 * a two-factor code. False if the password has changed since `login` was read.
 */
export function replacePassword(db: Database, login: Login, hash: string, keptToken?: string) {
  const { userId } = login;
  return db.transaction(async (tx) => {
    // First, so that `requireLoginUnchanged` waits for this commit.
    const { count } = login.hash
      ? await tx
          .update(accounts)
          .set({ password: hash, updatedAt: new Date() })
          .where(and(eq(accounts.userId, userId), eq(accounts.password, login.hash)))
      : await tx.insert(accounts).values(passwordRow(userId, hash)).onConflictDoNothing();
    if (count === 0) return false;
    await endSessions(tx, userId, keptToken);
    await tx.delete(verifications).where(eq(verifications.value, userId));
    return true;
  });
}

export function passwordRow(userId: string, hash: string): typeof accounts.$inferInsert {
  return { id: userId, userId, accountId: userId, providerId: "credential", password: hash };
}

export async function endSessions(db: Database, userId: string, keptToken?: string) {
  const isNotKept = keptToken ? ne(sessions.token, keptToken) : undefined;
  await db.delete(sessions).where(and(eq(sessions.userId, userId), isNotKept));
}

/**
 * Call it after a session is stored, and before its token is sent. A reset that began later will
 * find that session and end it. One that began earlier is waited for and noticed here.
 */
export async function requireLoginUnchanged(
  db: Database,
  expected: Login | undefined,
  sessionToken: string | undefined,
): Promise<void> {
  const [present] = await db
    .select(loginColumns)
    .from(users)
    .innerJoin(accounts, passwordOfUser)
    .where(eq(users.id, expected?.userId ?? ""))
    .for("share", { of: accounts });
  if (present && present.hash === expected?.hash && present.hasTwoFactor === expected.hasTwoFactor)
    return;
  if (sessionToken) await db.delete(sessions).where(eq(sessions.token, sessionToken));
  throw wrongCredentials();
}

export function wrongCredentials(): Refusal {
  return new Refusal("UNAUTHORIZED", "That email and password don't match an account.", {
    reason: "wrong_credentials",
  });
}

/**
 * Whose password a reset link would set. Undefined once it has expired or been used. One statement,
 * so that a link is never paired with a password that was set after it.
 */
export async function findResetLogin(db: Database, token: string): Promise<Login | undefined> {
  if (!/^[\w-]{1,254}$/.test(token)) return undefined;
  const [login] = await selectLogins(db)
    .innerJoin(verifications, eq(verifications.value, users.id))
    .where(
      and(
        eq(verifications.identifier, `reset-password:${token}`),
        gt(verifications.expiresAt, new Date()),
      ),
    );
  return login;
}

// A hash takes 32 MB and one of Node's four threads, which also check every session's signature.
const hashes = new PQueue({ concurrency: availableParallelism() > 2 ? 2 : 1 });

/** better-auth's own hashing, with a core and half of the threads left for everyone else. */
export const queuedHashing = {
  hash: (password: string) => hashes.add(() => hashPassword(password)),
  verify: (given: { hash: string; password: string }) => hashes.add(() => verifyPassword(given)),
};
