import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { and, eq, inArray } from "drizzle-orm";
import type { Database } from "../db/client";
import { withAsciiDomain } from "./email";
import { accounts, customers, users } from "./schema";

/**
 * Makes a staff login, or turns an account into one. Anyone can sign up under any address, so the
 * account gets a new user id. Ending its sessions would miss a sign-in that is under way.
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
    await tx.insert(accounts).values({
      id: randomUUID(),
      userId,
      accountId: userId,
      providerId: "credential",
      password: hash,
    });
    if (!earlier) return;
    await tx.update(customers).set({ userId }).where(eq(customers.userId, earlier.id));
    await tx
      .update(customers)
      .set({ firstUserId: userId })
      .where(eq(customers.firstUserId, earlier.id));
    await tx.delete(users).where(eq(users.id, earlier.id));
  });
}

/** False if there was no such member of staff. Their account stays, as a customer's. */
export async function removeStaffRights(db: Database, email: string): Promise<boolean> {
  const { count } = await db
    .update(users)
    .set({ isStaff: false })
    .where(and(inArray(users.email, [email, withAsciiDomain(email)]), eq(users.isStaff, true)));
  return count > 0;
}
