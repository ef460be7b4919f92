import type { Cart, Inputs } from "@/app/_lib/api";
import type { Browser } from "../browser/browsers";
import type { Page } from "../browser/tab";
import type { Sent } from "../browser/testimony";

export type PayInput = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

export const purchaseOf = (cartId: string, expectedTotal: number) => ({
  cartId,
  expectedTotal,
  email: "buyer@example.com",
});

/** Pay's input without its token, as the page sends it while it tokenizes. */
export const headStartWith =
  ({ api }: Browser) =>
  (idempotencyKey: string, { confirmationToken: _, ...order }: PayInput, signal: AbortSignal) =>
    api.checkout.headStart.mutate({ ...order, idempotencyKey }, { signal });

/** The calls that name an earlier payment by its key. A checkout's subject is its cart. */
export function followUps({ api }: Browser, { hasCart = true } = {}) {
  return {
    resume: (idempotencyKey: string, signal: AbortSignal) =>
      api.payments.resume.mutate({ idempotencyKey }, { signal }),
    abandon(idempotencyKey: string, signal: AbortSignal, subject: string | null, input?: Sent) {
      const cartId = (hasCart && subject) || undefined;
      const clues = { cartId, confirmationToken: input?.confirmationToken };
      return api.payments.abandon.mutate({ idempotencyKey, ...clues }, { signal });
    },
  };
}

export function checkoutPage(browser: Browser): Page<PayInput> {
  const { api, testimony, present } = browser;
  let cart: Cart | undefined;
  return {
    transport: {
      async lookUp(signal) {
        cart = await api.cart.get.query(undefined, { signal });
        const { id: subject, payment } = cart;
        if (payment?.status === "succeeded") testimony.ordersShownAsPaid.add(payment.orderId);
        return { subject, liveKey: payment?.status === "pending" ? payment.idempotencyKey : null };
      },
      send: (request, signal) => api.checkout.pay.mutate(request, { signal }),
      ...followUps(browser),
    },
    offer(failure) {
      if (!cart?.id || cart.payment?.status === "processing" || failure?.reason === "out_of_stock")
        return undefined;
      const purchase = purchaseOf(cart.id, cart.total);
      return {
        subject: cart.id,
        fillIn: (means) => ({ ...purchase, ...present(means) }),
        headStart: headStartWith(browser),
      };
    },
  };
}
