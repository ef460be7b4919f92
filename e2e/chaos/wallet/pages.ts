import { type Browser, insist } from "../browser/browsers";
import type { Page } from "../browser/tab";
import { followUps, headStartWith, type PayInput, purchaseOf } from "../checkout/page";
import type { Means } from "../means";

export const PRODUCT = { id: "sound-pack", price: 1_200 };
const TOP_UP_AMOUNT = 2_000;

export function topUpPage(browser: Browser): Page<{ amount: number; confirmationToken?: string }> {
  const { api, present } = browser;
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
      fillIn: (means) => ({ amount: TOP_UP_AMOUNT, ...present(means) }),
    }),
  };
}

export interface FilledCart {
  id: string;
  total: number;
}

/**
 * A checkout that pays up to `maxCredit` from the wallet, and the rest through Stripe. It keeps to its
 * cart, like a page that was loaded before another cart became the account's current one.
 */
export function creditCheckoutPage(cart: FilledCart, maxCredit: number) {
  return (browser: Browser): Page<PayInput> => {
    const { api, present } = browser;
    let credit = 0;
    const fillIn = (means: Means) => ({
      ...purchaseOf(cart.id, cart.total),
      credit,
      ...(credit < cart.total && present(means)),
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
        failure?.reason === "total_changed"
          ? undefined
          : { subject: cart.id, fillIn, headStart: headStartWith(browser) },
    };
  };
}

/** If another visit's payment has frozen the account's cart, gives that cart as it is. */
export function fillCart(browser: Browser, quantity: number): Promise<FilledCart> {
  const { cart } = browser.api;
  return insist(browser, (options) =>
    cart.setItem.mutate({ productId: PRODUCT.id, quantity }, options).catch(async (error) => {
      if (error.data?.reason !== "cart_frozen") throw error;
      const { id, total } = await cart.get.query(undefined, options);
      if (!id) throw error;
      return { id, total };
    }),
  );
}
