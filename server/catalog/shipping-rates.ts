import { eq, isNull, or } from "drizzle-orm";
import type { Database } from "../db/client";
import { checkPrices, type Priced, saveEntry } from "./edits";
import { listCountries } from "./places";
import { shippingRates } from "./schema";

/** The country's rates, and those for everywhere else. */
export const selectShippingRates = (db: Database, country: string) =>
  db
    .select()
    .from(shippingRates)
    .where(or(eq(shippingRates.country, country), isNull(shippingRates.country)))
    .orderBy(shippingRates.price, shippingRates.id);

/** Every country, each marked with whether the shop ships there. */
export async function listDestinations(db: Database, locale: string) {
  const rates = await db.selectDistinct({ country: shippingRates.country }).from(shippingRates);
  const served = new Set(rates.map((rate) => rate.country));
  return listCountries(locale).map((it) => ({
    ...it,
    isShippedTo: served.has(null) || served.has(it.code),
  }));
}

export function saveShippingRate(
  db: Database,
  { currency, ...rate }: Priced<typeof shippingRates>,
) {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { price: rate.price, freeFrom: rate.freeFrom });
    return saveEntry(tx, shippingRates, eq(shippingRates.id, rate.id), rate);
  });
}

export async function removeShippingRate(db: Database, id: string): Promise<void> {
  await db.delete(shippingRates).where(eq(shippingRates.id, id));
}
