import { useServerWording } from "@/app/_components/server-wording";
import { formatMoney } from "@/lib/money";
import { useShop } from "./use-shop";

/** Returns a function that writes an amount in the customer's locale. */
export function useMoney(): (amount: number, currency: string) => string {
  const { locale } = useShop();
  const agreed = useServerWording();
  return (amount, currency) =>
    agreed(`${amount}${currency}`, formatMoney(amount, currency, locale));
}
