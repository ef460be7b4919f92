import { withoutInvisible } from "./invisible";
import { amountStep, formatMoney, stripeDecimals } from "./money";

/** A lone mark before three digits: half the world reads `1,250` as one and a quarter. */
export const isAmbiguousNumber = (text: string) => /^[1-9]\d{0,2}[.,]\d{3}$/.test(text);

/** The digits on each side of the decimal mark, whichever marks the writer uses. */
export function splitNumber(text: string): { whole: string; fraction: string } | undefined {
  const grouped = text.match(/^([1-9]\d{0,2}([.,' ’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?$/);
  const plain = text.match(/^(\d*)(?:[.,](\d*))?$/);
  const [whole = "", fraction = ""] = grouped ? [grouped[1], grouped[3]] : (plain?.slice(1) ?? []);
  return whole || fraction ? { whole: whole.replace(/\D/g, ""), fraction } : undefined;
}

/** Reads an amount as people type it: `12.50`, `12,50`, `$ 12.5` or `1,250.00`, but not `1,250`. */
export function parseMoney(
  typed: string,
  currency: string,
  { mayBeZero = false } = {},
): { amount: number } | { error: string } {
  const decimals = stripeDecimals(currency);
  const example = (12.5).toFixed(Math.min(decimals, 2));
  const symbol = formatMoney(0, currency).replace(/[\d\s.,]/g, "");
  const text = withoutInvisible(typed)
    .normalize("NFKC")
    .toLowerCase()
    .replace(currency, "")
    .replace(symbol.toLowerCase(), "")
    .trim();
  if (decimals > 0 && isAmbiguousNumber(text)) {
    const thousands = text.replace(/\D/, "");
    return {
      error: `“${text}” could be ${thousands} or a decimal. Leave out the mark for a whole number, or write two decimals.`,
    };
  }

  const digits = splitNumber(text);
  if (!digits) return { error: `Enter an amount, such as ${example}.` };
  const { whole, fraction } = digits;
  if (fraction.length > decimals)
    return { error: `Use at most ${decimals} decimals, as in ${example}.` };
  const amount = Number(whole + fraction.padEnd(decimals, "0"));
  if (amount === 0 && !mayBeZero) return { error: "The amount must be more than zero." };
  const step = amountStep(currency);
  if (amount % step)
    return { error: `The amount must be a multiple of ${formatMoney(step, currency)}.` };
  return Number.isSafeInteger(amount) ? { amount } : { error: "That amount is too large." };
}
