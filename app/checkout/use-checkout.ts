import { useCardPayment } from "@/app/_hooks/use-card-payment";
import { useCart, useShowCart } from "@/app/_hooks/use-cart";
import { api, type Cart, type Inputs } from "@/app/_lib/api";
import { contentsOf } from "./repeat-purchase";
import { useCredit } from "./use-credit";

type Input = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

/** Includes the contents, so that a request which never arrived is not resent for an edited cart. */
const subjectOf = (cart: Cart) => `${cart.id}:${contentsOf(cart.lines)}`;
const cartIdOf = (subject: string | null) => subject?.split(":")[0];

export function useCheckout(balance: number | null) {
  const cart = useCart();
  const showCart = useShowCart();
  const credit = useCredit(cart, balance);
  const needsCard = credit.amount === 0 || credit.amount < cart.total;

  const attempt = useCardPayment<Input>({
    name: "checkout",
    async lookUp(signal) {
      const latest = await api.cart.get.query(undefined, { signal });
      const subject = latest.lines.length > 0 ? subjectOf(latest) : null;
      // A look-up follows every failure, so this is also what answers `credit_short`.
      await credit.refresh(latest, signal);
      await showCart(latest);
      // A cart that is paid has no lines, so there is nothing to offer and nothing to adopt.
      const isLive = latest.payment?.status === "pending";
      return { subject, liveKey: (isLive && latest.payment?.idempotencyKey) || null };
    },
    send(request, signal) {
      if (balance !== null) credit.setLive(request.credit ?? 0);
      return api.checkout.pay.mutate(request, { signal });
    },
    resume: (idempotencyKey, signal) => api.payments.resume.mutate({ idempotencyKey }, { signal }),
    // The attempt's own cart: under a new cookie its key would look unused, and so "failed".
    abandon: (idempotencyKey, signal, subject) =>
      api.payments.abandon.mutate({ idempotencyKey, cartId: cartIdOf(subject) }, { signal }),
  });

  function pay(email: string) {
    if (!cart.id) return;
    const subject = subjectOf(cart);
    const input = {
      cartId: cart.id,
      expectedTotal: cart.total,
      email,
      credit: credit.amount || undefined,
    };
    if (needsCard)
      attempt.startWithCard(subject, (confirmationToken) => ({ ...input, confirmationToken }));
    else attempt.start({ subject, prepare: async () => input });
  }

  return { cart, attempt, credit, needsCard, pay };
}

export type CheckoutState = ReturnType<typeof useCheckout>;
