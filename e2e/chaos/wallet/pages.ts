import type { Browser } from "../browser/browsers";
import type { Page } from "../browser/tab";
import { followUps, type PayInput, purchaseOf } from "../checkout/page";

const TOP_UP_AMOUNT = 2_000;

export function topUpPage(browser: Browser): Page<{ amount: number; confirmationToken: string }> {
  const { api, tokenize } = browser;
  const subject = "top-up";
  return {
    transport: {
      async lookUp(signal) {
        const { topUp } = await api.wallet.get.query(undefined, { signal });
        return { subject, liveKey: topUp?.status === "pending" ? topUp.idempotencyKey : null };
      },
      send: (request, signal) => api.wallet.topUp.mutate(request, { signal }),
      ...followUps(browser, { hasCart: false }),
    },
    offer: () => ({
      subject,
      fillIn: (card) => ({ amount: TOP_UP_AMOUNT, confirmationToken: tokenize(card) }),
    }),
  };
}

export interface FilledCart {
  id: string;
  total: number;
}

/**
 * A checkout that pays up to `maxCredit` from the wallet, and the rest by card. It keeps to its
 * cart, like a page that was loaded before another cart became the account's current one.
 */
export function creditCheckoutPage(cart: FilledCart, maxCredit: number) {
  return (browser: Browser): Page<PayInput> => {
    const { api, tokenize } = browser;
    let credit = 0;
    const fillIn = (card: string) => ({
      ...purchaseOf(cart.id, cart.total),
      credit,
      confirmationToken: credit < cart.total ? tokenize(card) : undefined,
    });
    return {
      transport: {
        async lookUp(signal) {
          const { balance } = await api.wallet.get.query(undefined, { signal });
          credit = Math.min(balance, maxCredit, cart.total);
          return { subject: cart.id, liveKey: null };
        },
        send: (request, signal) => api.checkout.pay.mutate(request, { signal }),
        ...followUps(browser),
      },
      offer: (failure) =>
        failure?.reason === "total_changed" ? undefined : { subject: cart.id, fillIn },
    };
  };
}
