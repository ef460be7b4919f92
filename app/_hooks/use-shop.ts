import { createContext, use } from "react";
import type { Shop } from "@/app/_lib/api";

export const ShopContext = createContext<Shop | null>(null);

/** The shop's settings and the customer's locale, as the server rendered them. */
export function useShop(): Shop {
  const shop = use(ShopContext);
  if (!shop) throw new Error("useShop needs <Providers>");
  return shop;
}
