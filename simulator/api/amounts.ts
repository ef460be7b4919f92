import { invalidRequest } from "./errors";
import { type MethodType, rulesOf } from "./method-types";

const CARD_DIGITS = 12;
/** For other methods than cards. */
const USUAL_DIGITS = 8;
const DIGITS: Record<string, number> = { cop: 10, idr: 12, inr: 9 };
const USUAL_MINIMUM = 50;
const MINIMUMS: Record<string, number> = {
  ...{ aed: 200, czk: 1_500, dkk: 250, gbp: 30, hkd: 400, huf: 17_500, mxn: 1_000 },
  ...{ myr: 200, nok: 300, pln: 200, ron: 200, sek: 300, thb: 1_000 },
};
const STEPS: Record<string, number> = {
  isk: 100,
  ugx: 100,
  bhd: 10,
  jod: 10,
  kwd: 10,
  omr: 10,
  tnd: 10,
};
const CURRENCIES = new Set(Intl.supportedValuesOf("currency").map((code) => code.toLowerCase()));
// Bulgaria has changed to the euro.
CURRENCIES.delete("bgn");

const minimumOf = (currency: string) => MINIMUMS[currency] ?? USUAL_MINIMUM;
const maximumOf = (currency: string, isCardOnly: boolean) =>
  10 ** (isCardOnly ? CARD_DIGITS : (DIGITS[currency] ?? USUAL_DIGITS)) - 1;

/**
 * The types that an intent takes. Those that do not suit its money are dropped without a word.
 * With no allow-list the Dashboard decides, and this account's has only cards.
 */
export function fittingTypes(amount: number, currency: string, allowed?: MethodType[]) {
  if (!CURRENCIES.has(currency)) {
    throw invalidRequest(`Invalid currency: ${currency}.`, { param: "currency" });
  }
  const types = allowed?.filter(
    (type) => fits(type, amount, currency) && (type !== "link" || allowed.includes("card")),
  );
  if (!types?.length) checkLimits(amount, currency, allowed?.includes("card") ?? false);
  checkStep(amount, currency);
  if (types?.length === 0) {
    throw invalidRequest(
      "None of the allowed payment method types suits this amount and currency.",
      {
        param: "allowed_payment_method_types",
      },
    );
  }
  return types ?? ["card"];
}

function fits(type: MethodType, amount: number, currency: string): boolean {
  const {
    currencies = [currency],
    minimum = minimumOf(currency),
    maximum = maximumOf(currency, type === "card"),
  } = rulesOf(type);
  return currencies.includes(currency) && amount >= minimum && amount <= maximum;
}

function checkLimits(amount: number, currency: string, isCardOnly: boolean): void {
  const minimum = minimumOf(currency);
  if (amount < minimum) {
    const message = `Amount must be at least ${minimum} in the smallest unit of ${currency}.`;
    throw invalidRequest(message, { code: "amount_too_small", param: "amount" });
  }
  const maximum = maximumOf(currency, isCardOnly);
  if (amount > maximum) {
    const message = `Amount must be no more than ${maximum} in the smallest unit of ${currency}.`;
    throw invalidRequest(message, { code: "amount_too_large", param: "amount" });
  }
}

export function checkStep(amount: number, currency: string): void {
  const step = STEPS[currency] ?? 1;
  if (amount % step !== 0) {
    throw invalidRequest(`Amounts in ${currency} must be multiples of ${step}.`, {
      param: "amount",
    });
  }
}
