import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { and, eq, inArray } from "drizzle-orm";
import type { Database } from "../db/client";
import { withAsciiDomain } from "./email";
import { passwordRow } from "./logins";
import { accounts, customers, twoFactors, users } from "./schema";

/** The login of `next dev`'s console. A reserved domain, so that its mail reaches nobody. */
export const DEMO_EMAIL = "demo-staff@payonce.invalid";

/**
 * Makes a staff login, or turns an account into one. Anyone can sign up under any address, so the
 * account gets a new user id, which leaves behind its sessions, reset links and two-factor key, and
 * any request that is under way.
 */
export async function saveStaffLogin(
  db: Database,
  address: string,
  password: string,
): Promise<void> {
  const email = withAsciiDomain(address);
  const hash = await hashPassword(password);
  const userId = randomUUID();
  await db.transaction(async (tx) => {
    const [earlier] = await tx
      .update(users)
      .set({ email: userId })
      .where(eq(users.email, email))
      .returning();
    await tx.insert(users).values({ id: userId, name: "Staff", email, isStaff: true });
    await tx.insert(accounts).values(passwordRow(userId, hash));
    if (!earlier) return;
    await tx.update(customers).set({ userId }).where(eq(customers.userId, earlier.id));
    await tx
      .update(customers)
      .set({ firstUserId: userId })
      .where(eq(customers.firstUserId, earlier.id));
    await tx.delete(users).where(eq(users.id, earlier.id));
  });
}

/** False if there was no such member of staff. Their account stays, as a customer's, with no code. */
export function removeStaffRights(db: Database, email: string): Promise<boolean> {
  return db.transaction(async (tx) => {
    const removed = await tx
      .update(users)
      .set({ isStaff: false, twoFactorEnabled: false })
      .where(and(inArray(users.email, [email, withAsciiDomain(email)]), eq(users.isStaff, true)))
      .returning();
    for (const { id } of removed) await tx.delete(twoFactors).where(eq(twoFactors.userId, id));
    return removed.length > 0;
  });
}
