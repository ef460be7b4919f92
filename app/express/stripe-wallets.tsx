import { Elements, ExpressCheckoutElement, useElements } from "@stripe/react-stripe-js";
import type { Stripe } from "@stripe/stripe-js";
import { loadStripe } from "@stripe/stripe-js/pure";
import { useEffect, useState } from "react";
import { createStripeReader } from "@/app/_components/card-form/stripe-reader";
import { useShop } from "@/app/_hooks/use-shop";
import {
  INSTANT_VERIFICATION,
  offeredMethods,
  verifiesBankAccounts,
  walletsOf,
} from "@/lib/payment-methods";
import type { ExpressProps, SheetProps } from "./types";
import { useSheet } from "./use-sheet";

/** Has its own Elements group, since a sheet's total differs from the page's. */
export default function StripeWallets(props: ExpressProps<"stripe">) {
  const { paymentMethods } = useShop();
  const { publishableKey } = props.settings;
  const [stripe, setStripe] = useState<Stripe | null>(null);
  // If it fails there are no wallets, and the card form explains why.
  useEffect(() => void loadStripe(publishableKey).then(setStripe, () => {}), [publishableKey]);

  // Only the first: React would otherwise change the total under an open sheet.
  const [options] = useState(() => {
    const { quote, credit } = props.offer;
    const charge = { amount: quote.total - credit, currency: quote.currency };
    const types = offeredMethods(paymentMethods, charge);
    return {
      ...{ mode: "payment" as const, ...charge, allowedPaymentMethodTypes: types },
      ...(verifiesBankAccounts(types) && { paymentMethodOptions: INSTANT_VERIFICATION }),
    };
  });
  if (!stripe) return null;
  return (
    <Elements stripe={stripe} options={options}>
      <WalletButtons {...props} stripe={stripe} />
    </Elements>
  );
}

function WalletButtons({ stripe, ...props }: SheetProps & { stripe: Stripe }) {
  const { paymentMethods } = useShop();
  const elements = useElements();
  if (!elements) throw new Error("Elements has Stripe, and so must have a group");
  const { sheet, load, notice } = useSheet(props, {
    ...createStripeReader(stripe, elements),
    async setCharge(charge) {
      const allowedPaymentMethodTypes = offeredMethods(paymentMethods, charge);
      await elements.update({ ...charge, allowedPaymentMethodTypes });
    },
  });

  return (
    // Not `hidden`: the Element needs its width to lay the buttons out.
    <div className={sheet ? "mb-5" : "invisible h-0 overflow-hidden"}>
      <div inert={!props.attempt.canStart} className="inert:opacity-60">
        <ExpressCheckoutElement
          options={{
            emailRequired: true,
            // For downloads too: a sheet tells no billing address until its total is approved.
            shippingAddressRequired: props.offer.quote.needs !== "nothing",
            paymentMethods: {
              ...{ amazonPay: "never", klarna: "never", paypal: "never" },
              link: walletsOf(paymentMethods).takesLink ? "auto" : "never",
            },
          }}
          onReady={({ availablePaymentMethods = {} }) => {
            if (!sheet && Object.values(availablePaymentMethods).some(Boolean)) void load();
          }}
          onClick={(event) => sheet?.onClick(event)}
          onShippingAddressChange={(event) => sheet?.onShippingAddressChange(event)}
          onShippingRateChange={(event) => sheet?.onShippingRateChange(event)}
          onConfirm={(event) => sheet?.onConfirm(event)}
          onCancel={() => sheet?.onCancel()}
        />
      </div>
      {notice}
    </div>
  );
}
