import type { Address } from "@/lib/address";
import { priceOrder } from "@/lib/pricing";
import type { Customer } from "../auth/customers";
import { discountOf, selectCode } from "../catalog/discount-codes";
import { findAddressProblems, findRegionCode, needsPostalCode, regionsOf } from "../catalog/places";
import { selectShippingRates } from "../catalog/shipping-rates";
import { selectShop } from "../catalog/shop";
import { selectTaxRates } from "../catalog/tax-rates";
import type { Database } from "../db/client";
import { inOrder, onlyRow } from "../db/sql";
import { Refusal } from "../refusal";
import { selectLines, selectOwnCart, withPictures } from "./cart";
import { digestOfQuote } from "./digest";

/** What the customer has chosen or typed that bears on the price. */
export interface Choices {
  address?: Address;
  /** The cheapest, if absent. */
  shippingRateId?: string;
  discountCode?: string;
}

export type Quote = ReturnType<typeof quoteCart>;

/** All that a quote needs. With `isPaying`, edits of the cart wait until the transaction ends. */
export async function readPrices(
  db: Database,
  customer: Customer,
  { cartId, address, discountCode }: Choices & { cartId: string },
  { isPaying = false } = {},
) {
  const cart = selectOwnCart(db, customer, cartId);
  const [shop, found, lines, taxes, shippingRates, code] = await inOrder(
    db,
    // Before any price, so that its version shows a change of currency among them.
    selectShop(db),
    isPaying ? cart.for("no key update") : cart,
    selectLines(db, cartId),
    selectTaxRates(db, address?.country ?? ""),
    selectShippingRates(db, address?.country ?? ""),
    selectCode(db, discountCode ?? ""),
  );
  if (found.length === 0) {
    throw new Refusal("NOT_FOUND", "That cart was not found.", { reason: "unknown_cart" });
  }
  return {
    ...{ shop: onlyRow(shop), lines: withPictures(lines), taxes, shippingRates },
    code: discountCode ? discountOf(code) : undefined,
  };
}

/**
 * Prices a cart. The page shows this as the customer types, and the payment works it out again
 * under the cart's lock. `problems` are by field, and any of them stops a payment.
 */
export function quoteCart(
  { shop, lines, taxes, shippingRates, code }: Awaited<ReturnType<typeof readPrices>>,
  { address, shippingRateId, discountCode }: Choices,
) {
  const isShipped = lines.some((line) => line.requiresShipping);
  // A country's own rates replace those for everywhere else.
  const ownRates = shippingRates.filter((rate) => rate.country);
  const rates = isShipped && address ? (ownRates.length > 0 ? ownRates : shippingRates) : [];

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
