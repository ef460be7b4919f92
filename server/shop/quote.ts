import { eq, isNull, or } from "drizzle-orm";
import type { Address } from "@/lib/address";
import { priceOrder } from "@/lib/pricing";
import type { Database } from "../db/client";
import type { CartLine } from "./cart";
import { digestOfQuote } from "./digest";
import { findDiscount } from "./discounts";
import {
  findAddressProblems,
  findRegionCode,
  listCountries,
  needsPostalCode,
  regionsOf,
} from "./places";
import { shippingRates, taxRates } from "./schema";
import type { Shop } from "./settings";

/** What the customer has chosen or typed that bears on the price. */
export interface Choices {
  address?: Address;
  /** The cheapest, if absent. */
  shippingRateId?: string;
  discountCode?: string;
}

export type Quote = Awaited<ReturnType<typeof quoteCart>>;

const readTaxRates = (db: Database, country?: string) =>
  db
    .select()
    .from(taxRates)
    .where(
      or(
        eq(taxRates.appliesToDownloads, true),
        country ? eq(taxRates.country, country) : undefined,
      ),
    );

/** A country's own rates replace those for everywhere else. */
async function readShippingRates(db: Database, country: string) {
  const rates = await db
    .select()
    .from(shippingRates)
    .where(or(eq(shippingRates.country, country), isNull(shippingRates.country)))
    .orderBy(shippingRates.price, shippingRates.id);
  return rates.some((rate) => rate.country) ? rates.filter((rate) => rate.country) : rates;
}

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

  const terms = {
    currency: shop.currency,
    pricesIncludeTax: shop.pricesIncludeTax,
    discount: code?.discount,
    tax,
  };
  const shippingOptions = rates
    .map((rate) => ({ ...rate, cost: priceOrder(lines, { ...terms, shipping: rate }).shipping }))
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
    ...priceOrder(lines, { ...terms, shipping: chosen }),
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

/** Every country, each marked with whether the shop ships there. */
export async function listDestinations(db: Database, locale: string) {
  const rates = await db.selectDistinct({ country: shippingRates.country }).from(shippingRates);
  const served = new Set(rates.map((rate) => rate.country));
  return listCountries(locale).map((it) => ({
    ...it,
    isShippedTo: served.has(null) || served.has(it.code),
  }));
}
