import { and, eq, or } from "drizzle-orm";
import type { Database } from "../db/client";
import { fieldRefusal } from "../refusal";
import { type Resendable, saveEntry } from "./edits";
import { findRegionCode } from "./places";
import { taxRates } from "./schema";

/** The country's rates, and any that make a cart of downloads need a country. */
export const selectTaxRates = (db: Database, country: string) =>
  db
    .select()
    .from(taxRates)
    .where(or(eq(taxRates.appliesToDownloads, true), eq(taxRates.country, country)));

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
  return db.transaction((tx) => saveEntry(tx, taxRates, isTaxFor(rate), rate));
}

export async function removeTaxRate(
  db: Database,
  place: { country: string; region: string },
): Promise<void> {
  await db.delete(taxRates).where(isTaxFor({ ...place, region: regionCodeOf(place) }));
}
