import { withoutInvisible } from "@/lib/invisible";
import { isAmbiguousNumber, parseMoney, splitNumber } from "@/lib/parse-money";
import { WHOLE_RATE } from "@/lib/pricing";

// Reads fields as people type them. The server checks their ranges.

export type Parsed<Value> = { value: Value } | { error: string };
export type Parser<Value, Typed = string> = (typed: Typed) => Parsed<Value>;

const PER_PERCENT = WHOLE_RATE / 100;

const tidy = (typed: string) => withoutInvisible(typed).normalize("NFKC").trim();

export const optional =
  <Value>(parse: Parser<Value>): Parser<Value | null> =>
  (typed) =>
    tidy(typed) ? parse(typed) : { value: null };

export const text: Parser<string> = (value) => ({ value });

/** The server would refuse it too, but only once every number in the form can be read. */
export const required =
  (error: string): Parser<string> =>
  (value) =>
    tidy(value) ? { value } : { error };

export const money =
  (currency: string): Parser<number> =>
  (typed) => {
    const parsed = parseMoney(typed, currency, { mayBeZero: true });
    return "amount" in parsed ? { value: parsed.amount } : parsed;
  };

/** No percentage runs to thousands, so the mark in `8,875` can only be a decimal one. */
export const percent: Parser<number> = (typed) => {
  const number = tidy(tidy(typed).replace(/^%|%$/, ""));
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(number))
    return { error: "Enter a percentage, such as 8.875." };
  if (/[.,]\d{3}0*[1-9]/.test(number)) return { error: "Use at most 3 decimals." };
  return { value: Math.round(Number(number.replace(",", ".")) * PER_PERCENT) };
};

export const editablePercent = (rate: number) => String(rate / PER_PERCENT);

/** A count has no decimals, so the mark in `1,000` can only group its digits. */
export const count: Parser<number> = (typed) => {
  const digits = splitNumber(tidy(typed));
  return digits && !Number(digits.fraction)
    ? { value: Number(digits.whole) }
    : { error: "Enter a whole number, such as 25." };
};

export const exchangeRate: Parser<number> = (typed) => {
  const number = tidy(typed);
  if (isAmbiguousNumber(number)) {
    const thousands = number.replace(/\D/, "");
    return {
      error: `“${number}” could be ${thousands} or a decimal. Type ${thousands} or ${number}0.`,
    };
  }
  const digits = splitNumber(number);
  const value = digits ? Number(`${digits.whole}.${digits.fraction}`) : 0;
  return value > 0 ? { value } : { error: "Enter a rate above zero, such as 0.92." };
};

/** The value of a `datetime-local` input, which is in the browser's time zone. */
export const localTime: Parser<string> = (typed) => {
  const iso = new Date(typed).toJSON();
  return iso ? { value: iso } : { error: "Enter a date and a time." };
};

export function editableTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
