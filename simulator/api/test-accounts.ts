export type DebitFate = "succeeds" | "fails" | "is_returned" | "stays_processing";

export type TestAccount = {
  type: "sepa_debit" | "us_bank_account";
  /** Kept in the state file in place of the number. One that starts with `pm_` is Stripe's own. */
  name: string;
  number: string;
  fate: DebitFate;
};

export const TEST_ROUTING_NUMBER = "110000000";

const accountOf =
  (type: TestAccount["type"], prefix: string) =>
  (number: string, fate: DebitFate, name: string = fate): TestAccount => ({
    type,
    name: `${prefix}_${name}`,
    number,
    fate,
  });
const sepa = accountOf("sepa_debit", "sepa_debit");
const ach = accountOf("us_bank_account", "pm_usBankAccount");

export const TEST_ACCOUNTS = [
  sepa("AT611904300234573201", "succeeds"),
  sepa("AT321904300235473204", "succeeds", "succeeds_slowly"),
  sepa("AT861904300235473202", "fails"),
  sepa("AT591904300235473203", "is_returned"),
  ach("000123456789", "succeeds", "success"),
  ach("000222222227", "fails", "insufficientFunds"),
  ach("000555555559", "is_returned", "dispute"),
  ach("000000000009", "stays_processing", "processing"),
];

export function accountNumbered(number: string): TestAccount | undefined {
  const plain = number.replace(/\s/g, "").toUpperCase();
  return TEST_ACCOUNTS.find((account) => account.number === plain);
}
