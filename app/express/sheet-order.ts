import type {
  ExpressCheckoutPartialAddress,
  LineItem,
  ShippingRate,
  StripeExpressCheckoutElementConfirmEvent,
} from "@stripe/stripe-js";
import type { Address } from "@/lib/address";
import { chargeLimits } from "@/lib/money";
import type { Offer, PayInput } from "./types";

// Translates between the shop's quote and what a wallet's sheet shows and returns.

export type Approval = Pick<
  StripeExpressCheckoutElementConfirmEvent,
  "billingDetails" | "shippingAddress" | "shippingRate"
>;

/** A sheet that asks for an address must list a rate, also where the shop has none to offer. */
const NO_RATE = "none";

/** Less than the customer chose only if the wallet would be left with less than Stripe's minimum. */
function creditOf({ quote, credit }: Offer): number {
  return Math.max(Math.min(credit, quote.total - chargeLimits(quote.currency).min), 0);
}

export function chargeOf(offer: Offer) {
  return { amount: offer.quote.total - creditOf(offer), currency: offer.quote.currency };
}

/** They add up to the charge, with no negative line, which not every wallet can show. */
export function lineItemsOf(
  offer: Offer,
  money: (amount: number, currency: string) => string,
): LineItem[] {
  const { subtotal, discount, discountCode, shipping, tax, isTaxIncluded, currency } = offer.quote;
  const credit = creditOf(offer);
  if (credit > 0) {
    const name = `Your order, less ${money(credit, currency)} of store credit`;
    return [{ name, amount: chargeOf(offer).amount }];
  }
  return [
    {
      name: discountCode ? `Subtotal with ${discountCode}` : "Subtotal",
      amount: subtotal - discount,
    },
    { name: "Shipping", amount: shipping },
    { name: "Tax", amount: isTaxIncluded ? 0 : tax },
  ].filter((it) => it.amount > 0);
}

/** The quote's own rate comes first, since a sheet selects the first. */
export function ratesOf({ quote }: Offer): ShippingRate[] | undefined {
  if (quote.needs === "nothing") return undefined;
  const rates = quote.shippingOptions.map(({ id, name, cost }) => ({
    id,
    displayName: name,
    amount: cost,
  }));
  const isChosen = ({ id }: ShippingRate) => Number(id === quote.shippingRate?.id);
  if (rates.length > 0) return rates.sort((a, b) => isChosen(b) - isChosen(a));
  const displayName = quote.needs === "address" ? "Depends on your address" : "Download";
  return [{ id: NO_RATE, displayName, amount: 0 }];
}

export const rateIdOf = (rate?: ShippingRate) => (rate?.id === NO_RATE ? undefined : rate?.id);

/** Not the postal code, which a sheet may cut short until it is approved, and which sets no price. */
export function placeOf({ country, state }: ExpressCheckoutPartialAddress): Address {
  return { country, region: state || undefined };
}

function addressOf({ quote }: Offer, { shippingAddress }: Approval): Address | undefined {
  if (!shippingAddress || quote.needs === "nothing") return undefined;
  const { name, address } = shippingAddress;
  if (quote.needs === "country") return placeOf(address);
  return {
    ...{ ...placeOf(address), name, line1: address.line1, city: address.city },
    ...{ line2: address.line2 || undefined, postalCode: address.postal_code || undefined },
  };
}

/** The address and rate are the approval's and the digest is the quote's, so the server compares them. */
export function inputOf(offer: Offer, approval: Approval): PayInput {
  const { cartId, quote } = offer;
  return {
    cartId,
    expectedTotal: quote.total,
    expectedCurrency: quote.currency,
    expectedDigest: quote.digest,
    email: approval.billingDetails?.email ?? "",
    address: addressOf(offer, approval),
    shippingRateId: rateIdOf(approval.shippingRate),
    discountCode: quote.discountCode ?? undefined,
    credit: creditOf(offer) || undefined,
  };
}
