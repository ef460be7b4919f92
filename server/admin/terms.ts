import { and, desc, eq, getTableColumns, type SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { fieldRefusal, preconditionFailed } from "../refusal";
import { isExpired } from "../shop/discounts";
import { findRegionCode, regionName } from "../shop/places";
import { discountCodes, shippingRates, taxRates } from "../shop/schema";
import { checkPrices, hasPrices } from "./prices";
import { checkVersion, isSavedAs, type Resendable } from "./versions";

// Shipping rates, tax rates and discount codes.

const MAX_ROWS = 2_000;

type Priced<Table extends PgTable> = Table["$inferSelect"] & Resendable & { currency: string };

export async function listTerms(db: Database) {
  const [shipping, taxes, codes] = await Promise.all([
    db.select().from(shippingRates).orderBy(shippingRates.country, shippingRates.price),
    db.select().from(taxRates).orderBy(taxRates.country, taxRates.region),
    db
      .select({ ...getTableColumns(discountCodes), isExpired })
      .from(discountCodes)
      .orderBy(discountCodes.isArchived, desc(discountCodes.createdAt)),
  ]);
  return {
    shippingRates: shipping,
    taxRates: taxes.map((it) => ({ ...it, regionName: regionName(it.country, it.region) })),
    discountCodes: codes.map(({ createdAt: _, expiresAt, ...code }) => ({
      ...code,
      expiresAt: expiresAt?.toISOString() ?? null,
      isUsedUp: code.useLimit !== null && code.uses >= code.useLimit,
    })),
    hasPrices: await hasPrices(db),
  };
}

async function save<Table extends typeof shippingRates | typeof taxRates | typeof discountCodes>(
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
    if ((await tx.$count(table)) >= MAX_ROWS)
      throw preconditionFailed("list_full", `This list holds up to ${MAX_ROWS} entries.`);
    const { count } = await tx.insert(table).values(values).onConflictDoNothing();
    if (count === 0) checkVersion(values, 0);
  }
  return { version: values.version };
}

export function saveShippingRate(
  db: Database,
  { currency, ...rate }: Priced<typeof shippingRates>,
) {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { price: rate.price, freeFrom: rate.freeFrom });
    return save(tx, shippingRates, eq(shippingRates.id, rate.id), rate);
  });
}

export async function removeShippingRate(db: Database, id: string): Promise<void> {
  await db.delete(shippingRates).where(eq(shippingRates.id, id));
}

const isTaxFor = ({ country, region }: { country: string; region: string }) =>
  and(eq(taxRates.country, country), eq(taxRates.region, region));

/** Empty for a whole country. */
function regionCodeOf({ country, region }: { country: string; region: string }): string {
  const code = region && findRegionCode(country, region);
  if (code !== undefined) return code;
  throw fieldRefusal("unknown_region", { region: "That country has no such region." });
}

export function saveTaxRate(db: Database, edit: typeof taxRates.$inferSelect & Resendable) {
  const region = regionCodeOf(edit);
  const rate = { ...edit, region };
  return db.transaction((tx) => save(tx, taxRates, isTaxFor(rate), rate));
}

export async function removeTaxRate(
  db: Database,
  place: { country: string; region: string },
): Promise<void> {
  await db.delete(taxRates).where(isTaxFor({ ...place, region: regionCodeOf(place) }));
}

/** A code is archived and never deleted, since orders hold its uses. */
export function saveDiscountCode(
  db: Database,
  { currency, ...code }: Omit<Priced<typeof discountCodes>, "uses" | "createdAt">,
) {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { amount: code.amount });
    return save(tx, discountCodes, eq(discountCodes.code, code.code), code);
  });
}
