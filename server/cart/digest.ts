import { hash } from "node:crypto";
import type { Address } from "@/lib/address";
import type { Totals } from "@/lib/pricing";
import { findRegionCode } from "../catalog/places";

// A digest is a list of short hashes. The first stands for the goods and the money. Any other may
// be empty, which matches anything, so a street can be added to a quote without asking for another.

const SEPARATOR = ".";
/** 72 bits. A digest guards a customer against a stale page, and is not a secret. */
const PART_LENGTH = 12;

const hashOf = (...values: unknown[]) =>
  hash("sha256", JSON.stringify(values), "base64url").slice(0, PART_LENGTH);

const orderPartOf = (digest: string) => digest.split(SEPARATOR, 1).join();

interface PricedCart extends Totals {
  lines: { productId: string; quantity: number; unitPrice: number; requiresShipping: boolean }[];
  currency: string;
  discountCode: string | null;
  shippingRate: { id: string } | null;
}

/** What a request to pay says by itself, whatever the catalog has done since. */
interface Request {
  email: string;
  expectedTotal: number;
  expectedDigest?: string;
  credit?: number;
  discountCode?: string;
  address?: Address;
}

function addressParts(address: Address | undefined): string[] {
  const { country = "", region, name, line1, line2, city, postalCode } = address ?? {};
  const street = [line1, line2].filter(Boolean).join("\n");
  const regionCode = region && (findRegionCode(country, region) ?? region);
  return [country, regionCode, name, street, city, postalCode].map((it) => (it ? hashOf(it) : ""));
}

/** Stands for a quote's goods, prices, discount and shipping, and for what it knew of the address. */
export function digestOfQuote(cart: PricedCart, address: Address | undefined): string {
  const { currency, discountCode, discount, shippingRate, shipping, tax, total } = cart;
  const lines = cart.lines
    .map((it) => [it.productId, it.quantity, it.unitPrice, it.requiresShipping].join())
    .sort();
  const order = hashOf(
    lines,
    currency,
    discountCode,
    discount,
    shippingRate?.id,
    shipping,
    tax,
    total,
  );
  return [order, ...addressParts(address)].join(SEPARATOR);
}

/** Whether `actual` has all that `expected` stands for. */
export function matchesDigest(expected: string, actual: string): boolean {
  const expectedParts = expected.split(SEPARATOR);
  const actualParts = actual.split(SEPARATOR);
  return (
    expectedParts.length === actualParts.length &&
    expectedParts.every((part, index) => part === actualParts[index] || (index > 0 && !part))
  );
}

/** Stands for all that a payment buys, for whom, and how much of it with credit. */
export function digestOfPayment(quoteDigest: string, request: Request): string {
  const { email, expectedTotal, credit = 0, discountCode, address } = request;
  return [
    orderPartOf(quoteDigest),
    hashOf(email, expectedTotal, credit, discountCode || null),
    address ? hashOf(addressParts(address)) : "",
  ].join(SEPARATOR);
}

/**
 * Whether a request asks for what a payment bought. Nothing is priced again, so every retry gets
 * the same answer, and a code that the payment itself used up makes no difference.
 */
export function asksForPayment(request: Request, paymentDigest: string): boolean {
  const asked = digestOfPayment(request.expectedDigest ?? paymentDigest, request);
  return matchesDigest(paymentDigest, asked);
}
