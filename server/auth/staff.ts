import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { and, eq } from "drizzle-orm";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { accounts, sessions, users } from "./schema";

/**
 * Makes a staff login, or turns an account into one. Anyone can sign up under any address, so the
 * account's earlier password and sessions end here.
 */
export async function saveStaffLogin(db: Database, email: string, password: string): Promise<void> {
  const hash = await hashPassword(password);
  await db.transaction(async (tx) => {
    const { id: userId } = onlyRow(
      await tx
        .insert(users)
        .values({ id: randomUUID(), name: "Staff", email, isStaff: true })
        .onConflictDoUpdate({ target: users.email, set: { isStaff: true } })
        .returning(),
    );
    const login = { userId, accountId: userId, providerId: "credential" };
    await tx.delete(sessions).where(eq(sessions.userId, userId));
    await tx
      .delete(accounts)
      .where(and(eq(accounts.userId, userId), eq(accounts.providerId, login.providerId)));
    await tx.insert(accounts).values({ ...login, id: randomUUID(), password: hash });
  });
}

/** False if there was no such member of staff. Their account stays, as a customer's. */
export async function removeStaffRights(db: Database, email: string): Promise<boolean> {
  const { count } = await db
    .update(users)
    .set({ isStaff: false })
    .where(and(eq(users.email, email), eq(users.isStaff, true)));
  return count === 1;
}
