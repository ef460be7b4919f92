type MethodRules = {
  label: string;
  flow: "instant" | "redirect" | "debit";
  /** Any, if absent. */
  currencies?: string[];
  /** In place of the currency's own limits. */
  minimum?: number;
  maximum?: number;
  /** The billing details without which Stripe.js makes no token. */
  needs?: ("name" | "email" | "country")[];
  refundDays?: number;
  isRefundedOnlyInFull?: true;
};

const redirect = { flow: "redirect", refundDays: 180 } as const;
const debit = { flow: "debit", refundDays: 180 } as const;

const RULES = {
  card: { label: "Card", flow: "instant" },
  link: { label: "Link", flow: "instant" },
  ideal: { ...redirect, label: "iDEAL", currencies: ["eur"], minimum: 1, needs: ["name"] },
  bancontact: {
    ...redirect,
    label: "Bancontact",
    currencies: ["eur"],
    needs: ["name"],
    refundDays: 730,
  },
  klarna: {
    ...redirect,
    label: "Klarna",
    currencies: "aud cad chf czk dkk eur gbp nok nzd pln ron sek usd".split(" "),
    needs: ["country"],
  },
  paypal: {
    ...redirect,
    label: "PayPal",
    currencies: "aud cad chf czk dkk eur gbp hkd nok nzd pln sek sgd usd".split(" "),
  },
  sepa_debit: {
    ...debit,
    label: "SEPA Direct Debit",
    currencies: ["eur"],
    maximum: 1_000_000,
    needs: ["name", "email"],
  },
  us_bank_account: {
    ...debit,
    label: "ACH Direct Debit",
    currencies: ["usd"],
    needs: ["name"],
    isRefundedOnlyInFull: true,
  },
} satisfies Record<string, MethodRules>;

export type MethodType = keyof typeof RULES;

export const METHOD_TYPES = Object.keys(RULES) as MethodType[];

export const rulesOf = (type: MethodType): MethodRules => RULES[type];
