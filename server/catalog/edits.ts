import { isDeepStrictEqual } from "node:util";
import { getTableColumns, gt, type SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { amountStep, formatMoney } from "@/lib/money";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { fieldRefusal, preconditionFailed } from "../refusal";
import { discountCodes, products, shippingRates, shopSettings, type taxRates } from "./schema";

export interface Resendable {
  /** The reply to this very edit was lost, so finding it already saved is a success. */
  isResend?: boolean;
}

/** Whether the row is exactly what this edit would have made of it. */
export function isSavedAs(current: object | undefined, edit: { version: number }): boolean {
  return isDeepStrictEqual(current, { ...current, ...edit, version: edit.version + 1 });
}

/**
 * An edit names the version that it started from, 0 for a new thing. So two staff cannot overwrite
 * each other unknowingly, and a repeated request changes nothing.
 */
export function checkVersion(
  current: { version: number } | undefined,
  editedVersion: number,
): void {
  if ((current?.version ?? 0) === editedVersion) return;
  throw editedVersion === 0
    ? preconditionFailed("exists", "That already exists. Reload to see it.")
    : preconditionFailed(
        "edited_meanwhile",
        "This has been saved since you opened it. Reload to see how it stands.",
      );
}

/** Whether a change of currency has anything to convert. Zero is zero at any rate. */
export async function hasPrices(db: Database): Promise<boolean> {
  const prices = [
    products.price,
    shippingRates.price,
    shippingRates.freeFrom,
    discountCodes.amount,
  ];
  for (const price of prices) if (await db.$count(price.table, gt(price, 0))) return true;
  return false;
}

/**
 * Checks amounts that staff typed in `currency`, and keeps the shop's currency from changing until
 * they are committed.
 */
export async function checkPrices(
  tx: Database,
  currency: string,
  prices: Record<string, number | null>,
) {
  const shop = onlyRow(await tx.select().from(shopSettings).for("share"));
  if (shop.currency !== currency) {
    throw preconditionFailed(
      "currency_changed",
      `The shop now sells in ${shop.currency.toUpperCase()}. Reload.`,
    );
  }
  const step = amountStep(currency);
  for (const [field, price] of Object.entries(prices)) {
    if (price === null || price % step === 0) continue;
    throw fieldRefusal("uneven_amount", {
      [field]: `Stripe needs a multiple of ${formatMoney(step, currency)}.`,
    });
  }
}

const MAX_ENTRIES = 2_000;

export type Priced<Table extends PgTable> = Table["$inferSelect"] &
  Resendable & { currency: string };

export async function saveEntry<
  Table extends typeof shippingRates | typeof taxRates | typeof discountCodes,
>(
  tx: Database,
  typed: Table,
  isThis: SQL | undefined,
  { isResend, ...edit }: Table["$inferInsert"] & Resendable & { version: number },
): Promise<{ version: number }> {
  const table: PgTable = typed;
  const [current] = await tx
    .select({ ...getTableColumns(table), version: typed.version })
    .from(table)
    .where(isThis)
    .for("no key update");
  const values = { ...edit, version: edit.version + 1 };
  if (isResend && isSavedAs(current, edit)) return { version: values.version };
  checkVersion(current, edit.version);
  if (current) {
    await tx.update(table).set(values).where(isThis);
  } else {
    if ((await tx.$count(table)) >= MAX_ENTRIES)
      throw preconditionFailed("list_full", `This list holds up to ${MAX_ENTRIES} entries.`);
    const { count } = await tx.insert(table).values(values).onConflictDoNothing();
    if (count === 0) checkVersion(values, 0);
  }
  return { version: values.version };
}
