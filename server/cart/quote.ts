import type { Address } from "@/lib/address";
import { priceOrder } from "@/lib/pricing";
import { findDiscount } from "../catalog/discount-codes";
import { findAddressProblems, findRegionCode, needsPostalCode, regionsOf } from "../catalog/places";
import { readShippingRates } from "../catalog/shipping-rates";
import type { Shop } from "../catalog/shop";
import { readTaxRates } from "../catalog/tax-rates";
import type { Database } from "../db/client";
import type { CartLine } from "./cart";
import { digestOfQuote } from "./digest";

/** What the customer has chosen or typed that bears on the price. */
export interface Choices {
  address?: Address;
  /** The cheapest, if absent. */
  shippingRateId?: string;
  discountCode?: string;
}

export type Quote = Awaited<ReturnType<typeof quoteCart>>;

/**
 * Prices a cart. The page shows this as the customer types, and the payment works it out again
 * under the cart's lock. `problems` are by field, and any of them stops a payment.
 */
export async function quoteCart(db: Database, shop: Shop, lines: CartLine[], choices: Choices) {
  const { address, shippingRateId, discountCode } = choices;
  const isShipped = lines.some((line) => line.requiresShipping);
  const [taxes, rates, code] = await Promise.all([
    readTaxRates(db, address?.country),
    isShipped && address ? readShippingRates(db, address.country) : [],
    discountCode ? findDiscount(db, discountCode) : undefined,
  ]);

  const applicable = taxes.filter((rate) => isShipped || rate.appliesToDownloads);
  const isInCountry = (rate: (typeof taxes)[number]) => rate.country === address?.country;
  // Also where the region's own rate spares downloads that its country's taxes.
  const needsRegion =
    applicable.some(isInCountry) && taxes.some((rate) => isInCountry(rate) && rate.region);
  const region = address?.region ? findRegionCode(address.country, address.region) : undefined;
  const isHere = (where?: string) => (rate: (typeof taxes)[number]) =>
    isInCountry(rate) && rate.region === where;
  const tax = taxes.find(isHere(region)) ?? taxes.find(isHere(""));

  const pricing = {
    currency: shop.currency,
    pricesIncludeTax: shop.pricesIncludeTax,
    discount: code?.discount,
    tax,
  };
  const shippingOptions = rates
    .map((rate) => ({ ...rate, cost: priceOrder(lines, { ...pricing, shipping: rate }).shipping }))
    .sort((a, b) => a.cost - b.cost);
  const chosen = shippingOptions.find((it) => !shippingRateId || it.id === shippingRateId);

  const needs = isShipped ? "address" : applicable.length > 0 ? "country" : "nothing";
  const problems: Record<string, string> = address && isShipped ? findAddressProblems(address) : {};
  if (!address && needs !== "nothing") problems["address.country"] = "Choose a country.";
  if (address && isShipped && rates.length === 0)
    problems["address.country"] = "We don't ship to that country.";
  if (needsRegion && !region)
    problems["address.region"] = "Enter a state or region of this country.";
  if (rates.length > 0 && !chosen)
    problems.shippingRateId = "That shipping option is not offered there.";
  if (code?.problem) problems.discountCode = code.problem;

  const priced = {
    ...priceOrder(lines, { ...pricing, shipping: chosen }),
    currency: shop.currency,
    shippingRate: chosen ? { id: chosen.id, name: chosen.name } : null,
    discountCode: (code?.discount && discountCode) || null,
  };
  return {
    ...priced,
    digest: digestOfQuote(priced, needs === "nothing" ? undefined : address),
    needs: needs as "address" | "country" | "nothing",
    needsRegion,
    needsPostalCode: isShipped && address !== undefined && needsPostalCode(address.country),
    regions: address ? regionsOf(address.country) : [],
    shippingOptions: shippingOptions.map(({ id, name, cost, freeFrom }) => ({
      id,
      name,
      cost,
      freeFrom,
    })),
    problems,
  };
}
