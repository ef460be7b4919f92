import type { Metadata } from "next";
import { requireManager } from "../../_lib/require-staff";
import { TaxRates } from "./tax-rates";

export const metadata: Metadata = { title: "Tax rates" };

export default async function TaxRatesPage() {
  const { manage, shop, currency } = await requireManager("/admin/settings/tax");
  const [terms, countries] = await Promise.all([manage.terms(), shop.countries()]);
  return <TaxRates rates={terms.taxRates} countries={countries} currency={currency} />;
}
