import { type Account, createAccounts } from "../accounts";
import { isPaidByCreditAlone, readBooks } from "../books";
import { insist } from "../browser/browsers";
import { playScenes } from "../scenes";
import { listZeros } from "../tally";
import type { Stage, Workload } from "../workload";
import { checkWallets, type Wallet } from "./checks";
import { type Props, SCENES } from "./scenes";

/** About as many as there are visits at a time, so that two often meet in one wallet. */
const ACCOUNTS = 6;

export async function startWallets(stage: Stage): Promise<Workload> {
  const { shop, random, browsers, testimony } = stage;
  const accounts = await createAccounts(shop, ACCOUNTS);

  const propsOf = (account: Account, description: string): Props => ({
    account,
    asHolder: (act) => browsers.visit({ description, testimony, cookie: account.cookie }, act),
    asGuest: (act) => browsers.visit({ description: `${description}, as a guest`, testimony }, act),
  });

  async function readWallet(account: Account): Promise<Wallet> {
    const { email } = account;
    const shown = await propsOf(account, `${email}, who reads the balance`).asHolder((browser) =>
      insist(browser, (options) => browser.api.wallet.get.query(undefined, options)),
    );
    const entries: Wallet["entries"] = await shop.sql`
      select e.kind, e.source_id as "sourceId", e.amount::int from wallet_entries e
        join customers c on c.id = e.customer_id join users u on u.id = c.user_id
      where u.email = ${email} order by e.id`;
    return { email, balance: shown?.balance ?? Number.NaN, entries };
  }

  return {
    ...playScenes(stage, {
      group: "Wallet",
      offset: 0,
      scenes: SCENES,
      propsFor: (description) => propsOf(random.pick(accounts), description),
    }),

    // Its payments are among those that the checkouts list.
    listUnresolved: async () => [],

    async judge() {
      const books = await readBooks(shop);
      const wallets = await Promise.all(accounts.map(readWallet));
      const paid = books.sales.filter((sale) => sale.orderStatus === "paid");
      const outcomes = {
        "paid top-ups": paid.filter((sale) => !sale.cartId).length,
        "orders paid with credit alone": paid.filter(isPaidByCreditAlone).length,
        "orders paid with credit and a card": paid.filter(
          (it) => it.credit > 0 && it.credit < it.total,
        ).length,
      };
      return {
        outcomes: {
          ...outcomes,
          "keys refused for lack of credit": testimony.countKeys(({ finalReplies }) =>
            [...finalReplies].some((reply) => reply.includes("credit_short")),
          ),
          "lost: credit behind a top-up's refund, with an alarm": books.refundRows.filter(
            (row) => row.creditShort > 0,
          ).length,
        },
        violations: {
          ...checkWallets(books, testimony, wallets),
          "Wallet uses never paid": listZeros(outcomes),
        },
      };
    },
  };
}
