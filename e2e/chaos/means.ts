import { ALL_METHODS, type Method, offeredMethods, rulesOf } from "@/lib/payment-methods";
import { type DebitFate, TEST_ACCOUNTS } from "@/simulator/api/test-accounts";

/** A shop has one currency, and neither of these takes every method. Together they do. */
export const CURRENCIES = ["usd", "eur"] as const;
export type Currency = (typeof CURRENCIES)[number];

/** What a customer pays with. Text is whatever the simulator makes a token of. */
export type Means = string | { save: string } | { savedMethodId: string };

export type Menu = ReturnType<typeof createMenu>;

/** The ways to pay that a shop in this currency offers. */
export function createMenu(currency: Currency) {
  const methods = offeredMethods(ALL_METHODS, { amount: 1, currency });
  const withFlow = (flow: string): Method[] => methods.filter((it) => rulesOf(it).flow === flow);
  function debitThat(fate: DebitFate): string {
    const account = TEST_ACCOUNTS.find((it) => it.fate === fate && methods.includes(it.type));
    if (!account) throw new Error(`No test account in ${currency} has the fate ${fate}`);
    return account.name;
  }
  return {
    methods,
    redirects: withFlow("redirect"),
    savable: methods.filter((it) => rulesOf(it).canBeSaved),
    goodDebit: debitThat("succeeds"),
    failingDebit: debitThat("fails"),
    returnedDebit: debitThat("is_returned"),
  };
}
