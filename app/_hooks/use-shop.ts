import { createContext, use } from "react";
import { useServerWording } from "@/app/_components/server-wording";
import type { Shop } from "@/app/_lib/api";
import { formatMoney } from "@/lib/money";

export const ShopContext = createContext<Shop | null>(null);

/** The shop's settings and the customer's locale, as the server rendered them. */
export function useShop(): Shop {
  const shop = use(ShopContext);
  if (!shop) throw new Error("useShop needs <Providers>");
  return shop;
}

/** Returns a function that writes an amount in the customer's locale. */
export function useMoney(): (amount: number, currency: string) => string {
  const { locale } = useShop();
  const agreed = useServerWording();
  return (amount, currency) =>
    agreed(`${amount}${currency}`, formatMoney(amount, currency, locale));
}
