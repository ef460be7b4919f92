import { createHash } from "node:crypto";
import type Stripe from "stripe";
import type { Account, MethodDetails } from "../state/account";
import type { Means } from "./means";
import { TEST_ROUTING_NUMBER } from "./test-accounts";

export type Expiry = { exp_month: number; exp_year: number };

/** What the customer typed beside the number. */
export type Typed = {
  expiry?: Expiry;
  billing?: Partial<Pick<Stripe.PaymentMethod.BillingDetails, "address" | "email" | "name">>;
  allowRedisplay?: Stripe.PaymentMethod.AllowRedisplay;
};

/** The part that a token's preview and the PaymentMethod made from it have in common. */
export function describeMeans(account: Account, means: Means, typed: Typed = {}): MethodDetails {
  const { address = null, email = null, name = null } = typed.billing ?? {};
  const nextYear = new Date(account.nowMs()).getUTCFullYear() + 1;
  return {
    type: means.type,
    allow_redisplay: typed.allowRedisplay ?? "unspecified",
    billing_details: { address, email, name, phone: null, tax_id: null },
    ...detailsOfType(means, typed.expiry ?? { exp_month: 12, exp_year: nextYear }, email),
  };
}

function detailsOfType(
  { type, name, number = "" }: Means,
  expiry: Expiry,
  email: string | null,
): Partial<MethodDetails> {
  const fingerprint = createHash("sha256").update(name).digest("hex").slice(0, 16);
  const identity = { fingerprint, last4: number.slice(-4) };
  switch (type) {
    case "card":
      return { card: { ...VISA, ...expiry, ...identity } };
    case "link":
      return { link: { email } };
    case "ideal":
      return { ideal: { bank: null, bic: null } };
    case "bancontact":
      return { bancontact: {} };
    case "klarna":
      return { klarna: {} };
    case "paypal":
      return { paypal: { country: null, payer_email: null, payer_id: null } };
    case "sepa_debit": {
      const bank = { country: number.slice(0, 2), bank_code: number.slice(4, 9), branch_code: "" };
      return { sepa_debit: { ...identity, ...bank, generated_from: null } };
    }
    case "us_bank_account":
      return { us_bank_account: { ...US_BANK, ...identity } };
  }
}

const VISA = {
  brand: "visa",
  display_brand: "visa",
  country: "US",
  funding: "credit",
  checks: null,
  generated_from: null,
  networks: { available: ["visa"], preferred: null },
  regulated_status: "unregulated",
  three_d_secure_usage: { supported: true },
  wallet: null,
} satisfies Partial<Stripe.PaymentMethod.Card>;

const US_BANK = {
  account_holder_type: "individual",
  account_type: "checking",
  bank_name: "STRIPE TEST BANK",
  financial_connections_account: null,
  networks: { preferred: "ach", supported: ["ach"] },
  routing_number: TEST_ROUTING_NUMBER,
  status_details: null,
} satisfies Partial<Stripe.PaymentMethod.UsBankAccount>;
