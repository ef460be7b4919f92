import type { Metadata } from "next";
import { Notice } from "@/app/_components/notice";
import { CURRENCIES } from "@/lib/currencies";
import { requireStaff } from "../_lib/staff";
import { ShopForm } from "./shop-form";

export const metadata: Metadata = { title: "Shop settings" };

// Named here, since a browser's names could differ from those in the server's HTML.
const names = new Intl.DisplayNames("en-US", { type: "currency" });
const choiceOf = (code: string) => ({ code, name: `${code.toUpperCase()} · ${names.of(code)}` });
const offered = CURRENCIES.map(choiceOf);

export default async function ShopPage() {
  const { manage, shop } = await requireStaff("/admin/settings");
  const [settings, { hasPrices }] = await Promise.all([shop.get(), manage.terms()]);
  const isRetired = !CURRENCIES.includes(settings.currency);
  const currencies = isRetired ? [choiceOf(settings.currency), ...offered] : offered;
  return (
    <div className="space-y-6">
      <h1 className="title flex min-h-11 items-center">Shop</h1>
      {isRetired && (
        <Notice tone="problem" title="Stripe no longer takes this shop's currency">
          Payments fail until you choose another.
        </Notice>
      )}
      <div className="panel max-w-2xl p-4 text-sm sm:p-6">
        <ShopForm shop={settings} currencies={currencies} hasPrices={hasPrices} />
      </div>
    </div>
  );
}
