import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { customers, users } from "../auth/schema";
import type { Database } from "../db/client";
import { PAGE_SIZE } from "../orders/staff/columns";
import { walletBalances } from "./schema";

const { currency, balance, customerId } = walletBalances;

/** The last row of the page before. */
export const holderCursor = z.object({
  currency: z.string().regex(/^[a-z]{3}$/),
  balance: z.int(),
  customerId: z.uuid(),
});

/** By currency, and within it the largest balance first. */
export async function listCreditHolders(
  db: Database,
  cursor?: z.infer<typeof holderCursor> | null,
) {
  const isAfterCursor = cursor
    ? sql`(${currency}, ${balance}, ${customerId}) < (${cursor.currency}, ${cursor.balance}, ${cursor.customerId})`
    : undefined;
  const rows = await db
    .select({ currency, balance, customerId, email: users.email })
    .from(walletBalances)
    .innerJoin(customers, eq(customers.id, customerId))
    .leftJoin(users, eq(users.id, customers.userId))
    .where(and(sql`${balance} > 0`, isAfterCursor))
    .orderBy(desc(currency), desc(balance), desc(customerId))
    .limit(PAGE_SIZE + 1);
  const holders = rows.slice(0, PAGE_SIZE);
  const last = rows.length > PAGE_SIZE ? holders.at(-1) : undefined;
  return { holders, nextCursor: last ? holderCursor.parse(last) : null };
}
