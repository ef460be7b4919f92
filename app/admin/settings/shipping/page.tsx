import type { Metadata } from "next";
import { requireManager } from "../../_lib/require-staff";
import { ShippingRates } from "./shipping-rates";

export const metadata: Metadata = { title: "Shipping rates" };

export default async function ShippingRatesPage() {
  const { manage, shop, currency } = await requireManager("/admin/settings/shipping");
  const [terms, countries] = await Promise.all([manage.terms(), shop.countries()]);
  return <ShippingRates rates={terms.shippingRates} countries={countries} currency={currency} />;
}
