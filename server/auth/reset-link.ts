import { and, eq, gt } from "drizzle-orm";
import type { Database } from "../db/client";
import { type Login, loginColumns, passwordOfUser } from "./logins";
import { accounts, users, verifications } from "./schema";

/**
 * Whose password a reset link would set. Undefined once it has expired or been used. One statement,
 * so that a link is never paired with a password that was set after it.
 */
export async function findResetLogin(db: Database, token: string): Promise<Login | undefined> {
  if (!/^[\w-]{1,254}$/.test(token)) return undefined;
  const [login] = await db
    .select(loginColumns)
    .from(verifications)
    .innerJoin(users, eq(users.id, verifications.value))
    .leftJoin(accounts, passwordOfUser)
    .where(
      and(
        eq(verifications.identifier, `reset-password:${token}`),
        gt(verifications.expiresAt, new Date()),
      ),
    );
  return login;
}
