import type { Stripe, StripeElements, StripeExpressCheckoutElement } from "@stripe/stripe-js";
import { loadStripe } from "@stripe/stripe-js/pure";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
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

// Without React Stripe.js, of which this chunk would carry a second copy, and whose provider would
// change the total under an open sheet.

interface Group {
  stripe: Stripe;
  elements: StripeElements;
}

/** Has its own Elements group, since a sheet's total differs from the page's. */
export default function StripeWallets({ settings, ...props }: ExpressProps<"stripe">) {
  const { paymentMethods } = useShop();
  const [group, setGroup] = useState<Group>();

  const createGroup = useEffectEvent((stripe: Stripe) => {
    const { quote, credit } = props.offer;
    const charge = { amount: quote.total - credit, currency: quote.currency };
    const types = offeredMethods(paymentMethods, charge);
    const elements = stripe.elements({
      ...{ mode: "payment", ...charge, allowedPaymentMethodTypes: types },
      ...(verifiesBankAccounts(types) && { paymentMethodOptions: INSTANT_VERIFICATION }),
    });
    setGroup((existing) => existing ?? { stripe, elements });
  });
  useEffect(() => {
    // If it fails there are no wallets, and the checkout's card form explains why.
    loadStripe(settings.publishableKey).then(
      (stripe) => stripe && createGroup(stripe),
      () => {},
    );
  }, [settings.publishableKey]);

  return group && <WalletButtons {...props} {...group} />;
}

function WalletButtons({ stripe, elements, ...props }: SheetProps & Group) {
  const { paymentMethods } = useShop();
  const { sheet, load, notice } = useSheet(props, {
    ...createStripeReader(stripe, elements),
    async setCharge(charge) {
      const allowedPaymentMethodTypes = offeredMethods(paymentMethods, charge);
      await elements.update({ ...charge, allowedPaymentMethodTypes });
    },
  });
  // For taxed downloads too: a sheet tells no billing address until its total is approved.
  const shippingAddressRequired = props.offer.quote.needs !== "nothing";

  const createButtons = useEffectEvent(() => {
    const buttons = elements.create("expressCheckout", {
      emailRequired: true,
      shippingAddressRequired,
      paymentMethods: {
        ...{ amazonPay: "never", klarna: "never", paypal: "never" },
        link: walletsOf(paymentMethods).takesLink ? "auto" : "never",
      },
    });
    buttons.on("ready", async ({ availablePaymentMethods = {} }) => {
      const handlers = Object.values(availablePaymentMethods).some(Boolean) && (await load());
      if (!handlers) return;
      buttons.on("click", handlers.onClick);
      buttons.on("shippingaddresschange", handlers.onShippingAddressChange);
      buttons.on("shippingratechange", handlers.onShippingRateChange);
      buttons.on("confirm", handlers.onConfirm);
      buttons.on("cancel", handlers.onCancel);
    });
    return buttons;
  });

  const parent = useRef<HTMLDivElement>(null);
  const element = useRef<StripeExpressCheckoutElement>(null);
  // A layout effect, so that the Element is destroyed before its frame leaves the document.
  useLayoutEffect(() => {
    const buttons = createButtons();
    element.current = buttons;
    if (parent.current) buttons.mount(parent.current);
    return () => buttons.destroy();
  }, []);
  useEffect(() => {
    element.current?.update({ shippingAddressRequired });
  }, [shippingAddressRequired]);

  return (
    // Not `hidden`: the Element needs its width to lay the buttons out.
    <div className={sheet ? "mb-5" : "invisible h-0 overflow-hidden"}>
      <div ref={parent} inert={!props.attempt.canStart} className="inert:opacity-60" />
      {notice}
    </div>
  );
}
