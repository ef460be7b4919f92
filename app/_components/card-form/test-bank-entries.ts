import { describeDebitWait, type Method, rulesOf } from "@/lib/payment-methods";
import { CARD_ENTRY, type EntryField, type TestEntry, type Typed } from "./test-entry";

interface BankField extends EntryField {
  /** Its place under `payment_method_data`. */
  path: string;
  /** The value to send, or nothing if it is not a possible one. */
  read(typed: string): string | undefined;
  mistake: string;
}

/** Takes a number as people type it: in groups, in lower case, or in full-width digits. */
const compact = (typed: string) =>
  typed
    .normalize("NFKC")
    .replace(/[\s\p{Cf}.-]/gu, "")
    .toUpperCase();
const matching = (pattern: RegExp) => (typed: string) => compact(typed).match(pattern)?.[0];

function readIban(typed: string): string | undefined {
  const iban = matching(/^[A-Z]{2}\d{2}[A-Z\d]{11,30}$/)(typed);
  if (!iban) return undefined;
  const digits = [...iban.slice(4), ...iban.slice(0, 4)].map((it) => Number.parseInt(it, 36));
  return BigInt(digits.join("")) % BigInt(97) === BigInt(1) ? iban : undefined;
}

const HOLDER: BankField = {
  name: "holder",
  label: "Account holder",
  path: "[billing_details][name]",
  param: /\[name]/,
  read: (typed) => typed.trim(),
  mistake: "Enter the name on the account.",
};
const COUNTRY: BankField = {
  name: "country",
  label: "Billing country code",
  placeholder: "DE",
  path: "[billing_details][address][country]",
  param: /country/,
  read: matching(/^[A-Z]{2}$/),
  mistake: "Enter the country's two letters, such as DE.",
};
const IBAN: BankField = {
  name: "iban",
  label: "IBAN",
  placeholder: "AT00 0000 0000 0000 0000",
  path: "[sepa_debit][iban]",
  param: /iban/,
  read: readIban,
  mistake: "That IBAN is incomplete or mistyped.",
};
const ROUTING: BankField = {
  name: "routing",
  label: "Routing number",
  isNumeric: true,
  path: "[us_bank_account][routing_number]",
  param: /routing_number/,
  read: matching(/^\d{9}$/),
  mistake: "Enter the 9 digit routing number.",
};
const ACCOUNT: BankField = {
  name: "account",
  label: "Account number",
  isNumeric: true,
  path: "[us_bank_account][account_number]",
  param: /account_number/,
  read: matching(/^\d{4,17}$/),
  mistake: "Enter the whole account number.",
};

function entry(method: Method, fields: BankField[], defaults: Typed = {}): TestEntry {
  const { name, flow } = rulesOf(method);
  const notes = {
    instant: () => `This stands in for ${name}, and pays at once.`,
    redirect: () => `You'll go to ${name} to approve the payment, and then come back here.`,
    debit: (shopName: string) =>
      `By paying, you authorize ${shopName} and Stripe to debit this account, and your bank to pay that debit. ${describeDebitWait(method)}`,
  };
  return {
    method,
    fields,
    advice: `Check your ${name} details.`,
    note: notes[flow],
    parse(text) {
      const params = { ...defaults };
      for (const field of fields) {
        const value = field.read(text(field.name));
        if (!value) return { field: field.name, message: field.mistake };
        params[field.path] = value;
      }
      return { params };
    },
  };
}

const picksOf = (numbers: Typed, valuesOf: (number: string) => Typed) => ({
  legend: "Fill in a test account",
  options: Object.entries(numbers).map(([label, number]) => ({
    label,
    values: () => ({ holder: "Test Buyer", ...valuesOf(number) }),
  })),
});

const TEST_IBANS = {
  Succeeds: "AT61 1904 3002 3457 3201",
  Fails: "AT86 1904 3002 3547 3202",
  Returned: "AT59 1904 3002 3547 3203",
};
const TEST_ACH_ACCOUNTS = {
  Succeeds: "000123456789",
  Fails: "000222222227",
  Returned: "000555555559",
  "Never settles": "000000000009",
};

/** SEPA needs an email, and an unusual one is left off the token. */
const SPARE_EMAIL = { "[billing_details][email]": "buyer@example.com" };

export const TEST_ENTRIES: Record<Method, TestEntry> = {
  card: CARD_ENTRY,
  link: entry("link", []),
  ideal: entry("ideal", [HOLDER]),
  bancontact: entry("bancontact", [HOLDER]),
  klarna: entry("klarna", [COUNTRY]),
  paypal: entry("paypal", []),
  sepa_debit: {
    ...entry("sepa_debit", [HOLDER, IBAN], SPARE_EMAIL),
    picks: picksOf(TEST_IBANS, (iban) => ({ iban })),
  },
  us_bank_account: {
    ...entry("us_bank_account", [HOLDER, ROUTING, ACCOUNT]),
    picks: picksOf(TEST_ACH_ACCOUNTS, (account) => ({ routing: "110000000", account })),
  },
};
