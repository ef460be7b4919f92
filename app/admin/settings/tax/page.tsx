import type { Metadata } from "next";
import { requireManager } from "../../_lib/staff";
import { TaxRates } from "./tax-rates";

export const metadata: Metadata = { title: "Tax rates" };

export default async function TaxRatesPage() {
  const { manage, shop, currency } = await requireManager("/admin/settings/tax");
  const [{ taxRates }, countries] = await Promise.all([manage.terms(), shop.countries()]);
  return <TaxRates rates={taxRates} countries={countries} currency={currency} />;
}
