import type { Metadata } from "next";
import { requireManager } from "../../_lib/staff";
import { ShippingRates } from "./shipping-rates";

export const metadata: Metadata = { title: "Shipping rates" };

export default async function ShippingRatesPage() {
  const { manage, shop, currency } = await requireManager("/admin/settings/shipping");
  const [{ shippingRates }, countries] = await Promise.all([manage.terms(), shop.countries()]);
  return <ShippingRates rates={shippingRates} countries={countries} currency={currency} />;
}
