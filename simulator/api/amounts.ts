import { invalidRequest } from "./errors";

const MAXIMUM = 99_999_999;
const USUAL_MINIMUM = 50;
const MINIMUMS: Record<string, number> = { gbp: 30, huf: 17_500 };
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

export function checkAmount(amount: number, currency: string): void {
  if (!CURRENCIES.has(currency)) {
    throw invalidRequest(`Invalid currency: ${currency}.`, { param: "currency" });
  }
  const minimum = MINIMUMS[currency] ?? USUAL_MINIMUM;
  if (amount < minimum) {
    const message = `Amount must be at least ${minimum} in the smallest unit of ${currency}.`;
    throw invalidRequest(message, { code: "amount_too_small", param: "amount" });
  }
  if (amount > MAXIMUM) {
    const message = `Amount must be no more than ${MAXIMUM} in the smallest unit of ${currency}.`;
    throw invalidRequest(message, { code: "amount_too_large", param: "amount" });
  }
  checkStep(amount, currency);
}

export function checkStep(amount: number, currency: string): void {
  const step = STEPS[currency] ?? 1;
  if (amount % step !== 0) {
    throw invalidRequest(`Amounts in ${currency} must be multiples of ${step}.`, {
      param: "amount",
    });
  }
}
