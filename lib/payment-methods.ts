// All that differs between the ways to pay, for browser and server. No other code names a method.

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** Stripe takes eight digits, except where an intent allows only cards. */
const USUAL_MAX_AMOUNT = 99_999_999;

export interface MethodRules {
  name: string;
  /** Completes "Paid …". */
  phrase: string;
  /** Completes "Refunded to your …". */
  account: string;
  /** A `redirect` leaves the page for the bank's. A `debit` is accepted now, and settles in days. */
  flow: "instant" | "redirect" | "debit";
  /** Any, if absent. */
  currencies?: string[];
  maxAmount: number;
  /** How long after the click the customer may take at their bank. Then the payment is canceled. */
  customerWindowMs: number;
  /** Another method that must be offered with it. */
  needs?: string;
  canBeSaved?: true;
  /** How long a debit usually takes. */
  businessDays?: number;
  /** For how long the customer's bank returns a debit on request, even one that was refunded. */
  returnDays?: number;
  /** For how long it does so if the customer says that they never authorized it. */
  unauthorizedReturnMonths?: number;
  /** For how long Stripe refunds it. No limit, if absent. */
  refundDays?: number;
  isRefundedOnlyInFull?: true;
}

const instant = {
  flow: "instant",
  maxAmount: USUAL_MAX_AMOUNT,
  customerWindowMs: 30 * MINUTE_MS,
} as const;
const viaBank = { ...instant, account: "bank account", refundDays: 180 } as const;
const redirect = { ...viaBank, flow: "redirect", customerWindowMs: HOUR_MS } as const;
const debit = { ...viaBank, flow: "debit", canBeSaved: true } as const;

/** By Stripe's type names, in the order in which they are offered. Apple Pay and Google Pay are cards. */
const METHODS = {
  card: {
    ...instant,
    name: "Card",
    phrase: "by card",
    account: "card",
    maxAmount: Infinity,
    canBeSaved: true,
  },
  link: {
    ...instant,
    name: "Link",
    phrase: "with Link",
    account: "Link account",
    needs: "card",
    canBeSaved: true,
  },
  ideal: { ...redirect, name: "iDEAL", phrase: "with iDEAL", currencies: ["eur"] },
  bancontact: {
    ...redirect,
    name: "Bancontact",
    phrase: "with Bancontact",
    currencies: ["eur"],
    refundDays: 730,
  },
  klarna: {
    ...redirect,
    name: "Klarna",
    phrase: "with Klarna",
    account: "Klarna account",
    currencies: "aud cad chf czk dkk eur gbp nok nzd pln ron sek usd".split(" "),
    customerWindowMs: 48 * HOUR_MS,
  },
  paypal: {
    ...redirect,
    name: "PayPal",
    phrase: "with PayPal",
    account: "PayPal account",
    currencies: "aud cad chf czk dkk eur gbp hkd nok nzd pln sek sgd usd".split(" "),
    customerWindowMs: 6 * HOUR_MS,
  },
  sepa_debit: {
    ...debit,
    name: "SEPA Direct Debit",
    phrase: "by SEPA Direct Debit",
    currencies: ["eur"],
    maxAmount: 1_000_000,
    businessDays: 6,
    returnDays: 56,
    unauthorizedReturnMonths: 13,
  },
  us_bank_account: {
    ...debit,
    name: "ACH Direct Debit",
    phrase: "by ACH Direct Debit",
    currencies: ["usd"],
    businessDays: 4,
    returnDays: 60,
    isRefundedOnlyInFull: true,
  },
} satisfies Record<string, MethodRules>;

export type Method = keyof typeof METHODS;

export const ALL_METHODS = Object.keys(METHODS) as Method[];

/** A payment's method when Stripe will not say which it was. */
export const UNNAMED_METHOD = "other";

const UNNAMED: MethodRules = {
  ...instant,
  name: "Other",
  phrase: "through Stripe",
  account: "payment method",
};

export const isMethod = (type: string): type is Method => Object.hasOwn(METHODS, type);

/** Null is a payment whose method is not known yet. */
export const rulesOf = (type: string | null | undefined): MethodRules =>
  type && isMethod(type) ? METHODS[type] : UNNAMED;

export interface Charge {
  amount: number;
  currency: string;
  /** The customer wants the method kept for next time. */
  savesMethod?: boolean;
}

/** Why a method cannot take a charge, if it cannot. */
export function findMisfit(type: string, { amount, currency, savesMethod }: Charge) {
  const { currencies, maxAmount, canBeSaved } = rulesOf(type);
  if (currencies && !currencies.includes(currency)) return "method_currency";
  if (amount > maxAmount) return "method_amount";
  return savesMethod && !canBeSaved ? "method_not_savable" : undefined;
}

/** Stripe refuses to confirm unless the browser's Elements and the server's intent have one list. */
export function offeredMethods(enabled: readonly string[], charge: Charge): Method[] {
  return ALL_METHODS.filter((type) => enabled.includes(type) && !findMisfit(type, charge));
}

/** What Express Checkout may show. Apple Pay and Google Pay are cards, and Link needs cards too. */
export const walletsOf = (enabled: readonly string[]) => ({
  takesWallets: enabled.includes("card"),
  takesLink: enabled.includes("link"),
});

/** Whether a list of methods needs `INSTANT_VERIFICATION`, which Elements and the intent must share. */
export const verifiesBankAccounts = (types: Method[]) => types.includes("us_bank_account");

/** Microdeposits would keep a payment waiting for its customer for up to ten days. */
export const INSTANT_VERIFICATION = {
  us_bank_account: { verification_method: "instant" },
} as const;

/** The `setup_future_usage` of both sides, when a method is saved. Debits allow no other. */
export const SAVED_USAGE = "off_session";

/** For the page and the mail of a debit that is processing. */
export function describeDebitWait(type: string | null | undefined): string {
  const { name, businessDays } = rulesOf(type);
  return `Your payment by ${name} usually takes up to ${businessDays} business days to arrive.`;
}
