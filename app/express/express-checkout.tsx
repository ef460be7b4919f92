import dynamic from "next/dynamic";
import { useShop } from "@/app/_hooks/use-shop";
import { chargeLimits } from "@/lib/money";
import { walletsOf } from "@/lib/payment-methods";
import type { ExpressProps } from "./types";

const StripeWallets = dynamic(() => import("./stripe-wallets"), { ssr: false });
const SimulatedWallet = dynamic(() => import("./simulated-wallet"));

/** Apple Pay, Google Pay and Link. It takes no room unless one of them can pay. */
export function ExpressCheckout({ settings, ...props }: ExpressProps) {
  const { paymentMethods } = useShop();
  const { takesWallets } = walletsOf(paymentMethods);
  const { total, currency } = props.offer.quote;
  if (!takesWallets || total - props.offer.credit < chargeLimits(currency).min) return null;
  return settings.kind === "stripe" ? (
    // Not all of Elements' options can be updated, and another currency or list changes them.
    <StripeWallets key={currency + paymentMethods} settings={settings} {...props} />
  ) : (
    <SimulatedWallet settings={settings} {...props} />
  );
}
