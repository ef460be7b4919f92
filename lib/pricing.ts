import { amountStep } from "./money";

// The one place where money is worked out. Every amount is an integer that Stripe can charge.

/** Rates are thousandths of a percent, so that 8.875% is the integer 8875. */
export const WHOLE_RATE = 100_000;

export type Discount = { rate: number } | { amount: number };

export interface PricingRules {
  currency: string;
  pricesIncludeTax: boolean;
  discount?: Discount;
  /** `freeFrom` is compared with the goods' price after the discount. */
  shipping?: { price: number; freeFrom: number | null };
  tax?: { rate: number; appliesToDownloads: boolean };
}

interface Line {
  unitPrice: number;
  quantity: number;
  requiresShipping: boolean;
}

/** `total` is `subtotal - discount + shipping`, plus `tax` unless that is included in the prices. */
export interface Totals {
  subtotal: number;
  discount: number;
  shipping: number;
  tax: number;
  isTaxIncluded: boolean;
  total: number;
}

/** Each line gets its share of the discount and the tax, and `total` is what was paid for it. */
export function priceOrder<Given extends Line>(given: Given[], rules: PricingRules) {
  const { currency, pricesIncludeTax: isTaxIncluded } = rules;
  const step = amountStep(currency);
  const amounts = given.map((line) => line.unitPrice * line.quantity);
  const subtotal = sum(amounts);

  const discount = Math.min(discountOn(subtotal, rules.discount, step), subtotal);
  const discounts = spread(discount, amounts, step);
  const nets = amounts.map((amount, index) => amount - at(discounts, index));

  const isShipped = given.some((line) => line.requiresShipping);
  const { price = 0, freeFrom = null } = (isShipped && rules.shipping) || {};
  const shipping = freeFrom !== null && subtotal - discount >= freeFrom ? 0 : price;

  // Rounded once on the whole, as a tax office would, and only then shared out.
  const { rate = 0, appliesToDownloads = false } = rules.tax ?? {};
  const taxable = given.map((it, index) =>
    it.requiresShipping || appliesToDownloads ? at(nets, index) : 0,
  );
  const tax = share(sum(taxable) + shipping, rate, WHOLE_RATE + (isTaxIncluded ? rate : 0), step);
  const taxes = spread(tax, [...taxable, shipping], step);

  const lines = given.map((line, index) => {
    const total = at(nets, index) + (isTaxIncluded ? 0 : at(taxes, index));
    return { ...line, discount: at(discounts, index), tax: at(taxes, index), total };
  });
  const total = subtotal - discount + shipping + (isTaxIncluded ? 0 : tax);
  return { lines, subtotal, discount, shipping, tax, isTaxIncluded, total };
}

/**
 * What to refund for more units of a priced line. It is what is left of their running total, so the
 * last unit takes the odd cent.
 */
export function refundForUnits(
  line: { quantity: number; total: number; refundedUnits: number; refundedAmount: number },
  units: number,
  currency: string,
): number {
  if (units === 0) return 0;
  const count = Math.min(line.refundedUnits + units, line.quantity);
  const upToHere = share(line.total, count, line.quantity, amountStep(currency));
  return Math.max(upToHere - line.refundedAmount, 0);
}

function discountOn(subtotal: number, discount: Discount | undefined, step: number): number {
  if (!discount) return 0;
  return "rate" in discount ? share(subtotal, discount.rate, WHOLE_RATE, step) : discount.amount;
}

/** `amount × part / whole`, rounded half up to a step. In BigInt, as the product can pass 2^53. */
function share(amount: number, part: number, whole: number, step: number): number {
  if (whole === 0) return 0;
  const divisor = BigInt(whole) * BigInt(step);
  return Number((2n * BigInt(amount) * BigInt(part) + divisor) / (2n * divisor)) * step;
}

/** Splits an amount by weight. Rounding the running total, not each part, makes the parts add up. */
export function spread(amount: number, weights: number[], step: number): number[] {
  const whole = sum(weights);
  let weightSoFar = 0;
  let givenSoFar = 0;
  return weights.map((weight) => {
    weightSoFar += weight;
    const part = share(amount, weightSoFar, whole, step) - givenSoFar;
    givenSoFar += part;
    return part;
  });
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const at = (values: number[], index: number) => values[index] ?? 0;
