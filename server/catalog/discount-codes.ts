import { and, eq, getTableColumns, isNull, lt, or, sql } from "drizzle-orm";
import { withoutInvisible } from "@/lib/invisible";
import type { Discount } from "@/lib/pricing";
import type { Database } from "../db/client";
import { fieldRefusal } from "../refusal";
import type { Priced } from "./edits";
import { checkPrices, saveEntry } from "./edits";
import { discountCodes as codes, discountCodes } from "./schema";
import { staleOrderIds } from "./stock";

export const isUsedUp = sql<boolean>`case when ${discountCodes}.uses >= ${discountCodes}.use_limit
  then ${discountCodes}.uses - ${discountCodes}.use_limit >= (select count(*) from orders
    where id = any(${staleOrderIds}) and discount_code = ${discountCodes}.code) else false end`;

const USED_UP = "That code has been used up.";

export const isExpired = sql<boolean>`coalesce(${codes.expiresAt} <= now(), false)`;

/** Codes are kept in capitals with no spaces, seen or unseen, which is all that people get wrong about them. */
export const normalizeCode = (typed: string) =>
  withoutInvisible(typed).normalize("NFKC").replace(/\s/g, "").toUpperCase();

export async function findDiscount(
  db: Database,
  code: string,
): Promise<{ discount?: Discount; problem?: string; isUnknown?: true }> {
  const [row] = await db
    .select({ ...getTableColumns(codes), isExpired, isUsedUp })
    .from(codes)
    .where(and(eq(codes.code, code), eq(codes.isArchived, false)));
  if (!row) return { problem: "We don't know that code.", isUnknown: true };
  if (row.isExpired) return { problem: "That code has expired." };
  if (row.isUsedUp) return { problem: USED_UP };
  return { discount: row.rate === null ? { amount: row.amount ?? 0 } : { rate: row.rate } };
}

/** Holds one use until the payment fails. Locked after the wallet, and before stock. */
export async function takeUse(tx: Database, code: string): Promise<void> {
  const { count } = await tx
    .update(codes)
    .set({ uses: sql`${codes.uses} + 1` })
    .where(and(eq(codes.code, code), or(isNull(codes.useLimit), lt(codes.uses, codes.useLimit))));
  if (count === 0)
    throw fieldRefusal("code_unusable", { discountCode: USED_UP }, "You have not been charged.");
}

export async function returnUse(tx: Database, code: string): Promise<void> {
  await tx
    .update(codes)
    .set({ uses: sql`${codes.uses} - 1` })
    .where(eq(codes.code, code));
}

/** A code is archived and never deleted, since orders hold its uses. */
export function saveDiscountCode(
  db: Database,
  { currency, ...code }: Omit<Priced<typeof discountCodes>, "uses" | "createdAt">,
) {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { amount: code.amount });
    return saveEntry(tx, discountCodes, eq(discountCodes.code, code.code), code);
  });
}
