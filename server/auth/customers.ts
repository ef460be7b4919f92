import { and, eq, inArray, not } from "drizzle-orm";
import { alias, type PgColumn } from "drizzle-orm/pg-core";
import { v5 as nameBasedId } from "uuid";
import type { Database } from "../db/client";
import { prepared } from "../db/sql";
import { Refusal } from "../refusal";
import { customers, users } from "./schema";

export interface Customer {
  /** Store this in a new row. It changes when a guest signs in, so find rows with `isOwnedBy`. */
  id: string;
  /** That id, and those of the guests who have signed in to this account. */
  ids: string[];
  /** Null for a guest. */
  email: string | null;
  isStaff: boolean;
}

/** Matches a customer's rows, with those that they made as a guest. A stranger has none. */
export const isOwnedBy = (column: PgColumn, customer: Customer | undefined) =>
  inArray(column, customer?.ids ?? []).mapWith(Boolean);

interface User {
  id: string;
  email: string;
  isAnonymous?: boolean | null;
  isStaff?: boolean | null;
}

/** Makes the user's own row on first use. The unique index lets only one of many racers do so. */
export async function customerOf(db: Database, user: User): Promise<Customer> {
  const read = () =>
    prepared(
      db.select().from(customers).where(eq(customers.userId, user.id)).orderBy(customers.id),
    );
  const isOwn = (row: typeof customers.$inferSelect) => row.firstUserId === user.id;
  let rows = await read();
  if (!rows.some(isOwn)) {
    await createOwnRow(db, user.id);
    rows = await read();
  }
  const own = rows.find(isOwn);
  // A guest who signed in while this request was on its way.
  if (!own) throw signInRequired();
  return {
    id: own.id,
    ids: rows.map((row) => row.id),
    email: user.isAnonymous ? null : user.email,
    isStaff: user.isStaff === true,
  };
}

/** Its id is derived, so that its keys keep their scope even if a failover loses the row. */
async function createOwnRow(db: Database, userId: string): Promise<void> {
  const id = nameBasedId(`payonce:customer:${userId}`, nameBasedId.URL);
  const own = { userId, firstUserId: userId };
  const { count } = await db
    .insert(customers)
    .values({ id, ...own })
    .onConflictDoNothing();
  if (count > 0) return;
  await db
    .update(customers)
    .set(own)
    .where(and(eq(customers.id, id), eq(customers.firstUserId, id)));
}

/** For a forgotten payment whose customer was forgotten too. If the user was not, they take it over. */
export async function restoreCustomer(tx: Database, id: string): Promise<void> {
  await tx.insert(customers).values({ id, firstUserId: id }).onConflictDoNothing();
}

export function signInRequired(): Refusal {
  return new Refusal("UNAUTHORIZED", "Please sign in first.", { reason: "sign_in_required" });
}

/** Only the link changes. Keys, carts and payments stay where they are, even in mid-payment. */
export async function linkGuest(db: Database, guest: Customer, account: User): Promise<void> {
  await customerOf(db, account);
  await db.transaction(async (tx) => {
    const [linked] = await tx
      .update(customers)
      .set({ userId: account.id })
      // Of two racing sign-ins, the first keeps the guest.
      .where(and(eq(customers.id, guest.id), eq(customers.userId, customers.firstUserId)))
      .returning();
    if (linked) await tx.delete(users).where(eq(users.id, linked.firstUserId));
  });
}

/** The own row of the account that a customer belongs to. Undefined for a guest. */
export async function findAccountCustomerId(db: Database, customerId: string) {
  const own = alias(customers, "own");
  const [account] = await prepared(
    db
      .select({ id: own.id })
      .from(customers)
      .innerJoin(users, and(eq(users.id, customers.userId), not(users.isAnonymous)))
      .innerJoin(own, eq(own.firstUserId, users.id))
      .where(eq(customers.id, customerId)),
  );
  return account?.id;
}

/** Each role includes those before it. A `customer` may be a guest. */
export type Role = "customer" | "account" | "staff";

export function requireRole(customer: Customer | undefined, role: Role): Customer {
  if (!customer) {
    throw new Refusal("UNAUTHORIZED", "Your session has ended, or cookies are blocked.", {
      reason: "no_session",
    });
  }
  if (role === "staff" && !customer.isStaff) {
    throw new Refusal("FORBIDDEN", "Only staff can do this.", { reason: "staff_only" });
  }
  if (role === "account" && !customer.email) throw signInRequired();
  return customer;
}
