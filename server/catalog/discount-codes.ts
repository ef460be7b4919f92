import { and, eq, getTableColumns, isNull, lt, or, sql } from "drizzle-orm";
import { withoutInvisible } from "@/lib/invisible";
import type { Discount } from "@/lib/pricing";
import type { Database } from "../db/client";
import { prepared } from "../db/sql";
import { checkPrices, type Priced, saveEntry } from "./edits";
import { discountCodes as codes } from "./schema";
import { staleOrderIds } from "./stock";

export const isUsedUp = sql<boolean>`case when ${codes}.uses >= ${codes}.use_limit
  then ${codes}.uses - ${codes}.use_limit >= (select count(*) from orders
    where id = any(${staleOrderIds}) and discount_code = ${codes}.code) else false end`;

export const USED_UP = "That code has been used up.";

export const isExpired = sql<boolean>`coalesce(${codes.expiresAt} <= now(), false)`;

/** Codes are stored in capitals, without spaces or invisible characters. */
export const normalizeCode = (typed: string) =>
  withoutInvisible(typed).normalize("NFKC").replace(/\s/g, "").toUpperCase();

export const selectCode = (db: Database, code: string) =>
  db
    .select({ ...getTableColumns(codes), isExpired, isUsedUp })
    .from(codes)
    .where(and(eq(codes.code, code), eq(codes.isArchived, false)));

export const findDiscount = async (db: Database, code: string) =>
  discountOf(await prepared(selectCode(db, code)));

export function discountOf([row]: Awaited<ReturnType<typeof selectCode>>): {
  discount?: Discount;
  problem?: string;
  isUnknown?: true;
} {
  if (!row) return { problem: "We don't know that code.", isUnknown: true };
  if (row.isExpired) return { problem: "That code has expired." };
  if (row.isUsedUp) return { problem: USED_UP };
  return { discount: row.rate === null ? { amount: row.amount ?? 0 } : { rate: row.rate } };
}

/** Changes no row if the code is used up. */
export const takeUse = (tx: Database, code: string) =>
  tx
    .update(codes)
    .set({ uses: sql`${codes.uses} + 1` })
    .where(and(eq(codes.code, code), or(isNull(codes.useLimit), lt(codes.uses, codes.useLimit))));

export async function returnUse(tx: Database, code: string): Promise<void> {
  await tx
    .update(codes)
    .set({ uses: sql`${codes.uses} - 1` })
    .where(eq(codes.code, code));
}

/** A code is archived and never deleted, since orders hold its uses. */
export function saveDiscountCode(
  db: Database,
  { currency, ...code }: Omit<Priced<typeof codes>, "uses" | "createdAt">,
) {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { amount: code.amount });
    return saveEntry(tx, codes, eq(codes.code, code.code), code);
  });
}
