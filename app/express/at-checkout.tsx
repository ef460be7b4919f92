// Stripe's loader. The wallets' chunk and the card form's would otherwise each bring a copy.
import "@stripe/stripe-js/pure";
import { get } from "react-hook-form";
import { FIELD_NAMES } from "@/app/checkout/draft";
import type { CheckoutState } from "@/app/checkout/use-checkout";
import { ExpressCheckout } from "./express-checkout";
import { findObstacle } from "./obstacle";
import type { ExpressProps, PayInput } from "./types";

type Props = { checkout: CheckoutState } & Pick<ExpressProps, "settings">;

/** The wallets above the checkout's form, with its discount code and store credit. */
export function ExpressAtCheckout({ checkout, settings }: Props) {
  const { cart, attempt, credit, values, repeatedOrderId, isUpdating } = checkout;
  const { quote, accept } = checkout.pricing;
  if (!cart.id) return null;
  const isUnansweredRepeat = repeatedOrderId && values.repeats !== repeatedOrderId;
  const repeatAdvice = isUnansweredRepeat ? "tick the box below" : undefined;
  const obstacle = findObstacle(quote, { isUpdating, repeatAdvice });

  /** So that after a refusal the form has the details that it was about. */
  function fillForm(input: PayInput) {
    accept();
    for (const name of FIELD_NAMES.filter((it) => /^(email|address|shippingRateId)/.test(it))) {
      checkout.setValue(name, get(input, name) ?? "");
    }
  }

  return (
    <ExpressCheckout
      {...{ settings, attempt }}
      offer={{ cartId: cart.id, quote, credit: credit.amount, obstacle }}
      onApproved={fillForm}
    />
  );
}
