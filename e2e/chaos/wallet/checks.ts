import {
  type Books,
  indexByPayment,
  indexStandingRefunds,
  isPaidByCreditAlone,
  type Sale,
} from "../books";
import type { Testimony } from "../browser/testimony";
import { withoutReturned } from "../forgotten/returned";
import { indexBy, sumOf } from "../lists";
import type { Violations } from "../workload";

export interface Wallet {
  email: string;
  /** As `wallet.get` tells it. */
  balance: number;
  /** Oldest first. */
  entries: { kind: string; sourceId: string; amount: number }[];
}

/** Works each balance out from Stripe's ledger and the orders, without the wallet's own entries. */
export function checkWallets(all: Books, testimony: Testimony, wallets: Wallet[]): Violations {
  const books = withoutReturned(all);
  const chargesOf = indexByPayment(books.charges);
  const standingRefundsOf = indexStandingRefunds(books);
  const refundRowsOf = indexBy(books.refundRows, (row) => [row.paymentId]);
  const salesOf = indexBy(books.sales, (sale) => [sale.buyer]);
  const topUpEntriesOf = indexBy(
    wallets.flatMap(({ entries }) => entries.filter((entry) => entry.kind === "top_up")),
    (entry) => [entry.sourceId],
  );
  const total = (items: { amount: number }[]) => sumOf(items, (item) => item.amount);

  function effectOf(sale: Sale): number {
    const charges = chargesOf(sale.paymentId);
    if (!sale.cartId) {
      // A forgotten refund comes back at once, when the credit that covered it may still be lost.
      const short = sumOf(refundRowsOf(sale.paymentId), (row) =>
        row.status === "failed" ? 0 : row.creditShort,
      );
      return total(charges) - total(standingRefundsOf(sale.intentId)) + short;
    }
    const isSpent = charges.length > 0 || isPaidByCreditAlone(sale);
    const given = sumOf(refundRowsOf(sale.paymentId), (row) =>
      row.hasSucceeded ? row.creditAmount : 0,
    );
    return given - (isSpent ? sale.credit : 0);
  }

  const wasAskedFor = ({ keys, credit }: Sale) =>
    keys.some((key) => (testimony.keys.get(key)?.input?.credit ?? 0) === credit);

  return {
    "Wrong balances": wallets.flatMap(({ email, balance }) => {
      const implied = sumOf(salesOf(email), effectOf);
      return balance === implied ? [] : [`${email} has ${balance}, and should have ${implied}`];
    }),
    "Wallets that went below zero": wallets.filter(wentBelowZero).map(({ email }) => email),
    "Top-ups not credited once": books.sales
      .filter(
        ({ cartId, paymentId }) =>
          !cartId && topUpEntriesOf(paymentId).length !== chargesOf(paymentId).length,
      )
      .map((sale) => `Payment ${sale.paymentId}`),
    "Credit taken other than as asked": books.sales
      .filter((sale) => !wasAskedFor(sale))
      .map((sale) => `Payment ${sale.paymentId} took ${sale.credit}`),
  };
}

function wentBelowZero({ entries }: Wallet): boolean {
  let balance = 0;
  for (const { amount } of entries) {
    balance += amount;
    if (balance < 0) return true;
  }
  return false;
}
