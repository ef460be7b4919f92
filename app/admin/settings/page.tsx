import type { Metadata } from "next";
import { CURRENCIES } from "@/lib/currencies";
import { requireStaff } from "../_lib/require-staff";
import { ShopForm } from "./shop-form";

export const metadata: Metadata = { title: "Shop settings" };

// Named here, since a browser's names could differ from those in the server's HTML.
const names = new Intl.DisplayNames("en-US", { type: "currency" });
const currencies = CURRENCIES.map((code) => ({
  code,
  name: `${code.toUpperCase()} · ${names.of(code)}`,
}));

export default async function ShopPage() {
  const { manage, shop } = await requireStaff("/admin/settings");
  const [settings, { hasPrices }] = await Promise.all([shop.get(), manage.terms()]);
  return (
    <div className="space-y-6">
      <h1 className="title flex min-h-11 items-center">Shop</h1>
      <div className="panel max-w-2xl p-4 text-sm sm:p-6">
        <ShopForm shop={settings} currencies={currencies} hasPrices={hasPrices} />
      </div>
    </div>
  );
}
