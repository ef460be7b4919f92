import type { Method } from "@/lib/payment-methods";
import { parseCard, TEST_CARDS } from "@/lib/test-card";

export type Typed = Record<string, string>;

export interface EntryField {
  name: string;
  label: string;
  placeholder?: string;
  isNumeric?: true;
  isHalf?: true;
  /** Matches the `param` of the simulator's errors about it. */
  param: RegExp;
}

/** What the simulator's form asks for one method, as the Payment Element would. */
export interface TestEntry {
  method: Method;
  fields: EntryField[];
  /** Gives the parameters under `payment_method_data`, or the first mistake. */
  parse(text: (name: string) => string): { params: Typed } | { field: string; message: string };
  /** Shown above Pay when a field is refused. */
  advice: string;
  picks?: { legend: string; options: { label: string; values(): Typed }[] };
  note?(shopName: string): string;
}

function passesLuhn(number: string): boolean {
  const digits = [...number].reverse().map((digit, at) => Number(digit) * (1 + (at % 2)));
  return digits.reduce((sum, it) => sum + (it > 9 ? it - 9 : it), 0) % 10 === 0;
}

export const CARD_ENTRY: TestEntry = {
  method: "card",
  fields: [
    {
      name: "number",
      label: "Card number",
      placeholder: "1234 1234 1234 1234",
      isNumeric: true,
      param: /number/,
    },
    {
      name: "expiry",
      label: "Expiry date",
      placeholder: "MM / YY",
      isNumeric: true,
      isHalf: true,
      param: /exp_/,
    },
    {
      name: "cvc",
      label: "Security code",
      placeholder: "CVC",
      isNumeric: true,
      isHalf: true,
      param: /cvc/,
    },
  ],
  parse(text) {
    const parsed = parseCard({ number: text("number"), expiry: text("expiry"), cvc: text("cvc") });
    if (!("card" in parsed)) return parsed;
    if (!passesLuhn(parsed.card.number)) {
      return { field: "number", message: "Your card number is incorrect." };
    }
    const params = Object.entries(parsed.card).map(([name, value]) => [`[card][${name}]`, value]);
    return { params: Object.fromEntries(params) };
  },
  advice: "Check your card details.",
  picks: {
    legend: "Fill in a test card",
    options: TEST_CARDS.map(({ label, number }) => ({
      label,
      values: () => ({
        number,
        expiry: `12 / ${(new Date().getFullYear() + 3) % 100}`,
        cvc: "123",
      }),
    })),
  },
};
