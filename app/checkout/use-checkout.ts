import { useState } from "react";
import { useCart, useShowCart } from "@/app/_hooks/use-cart";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import { api, type Cart, type Inputs, type Outputs } from "@/app/_lib/api";
import type { CardReader } from "./card-form/types";
import { contentsOf } from "./repeat-purchase";

type Input = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;
type Output = Outputs["checkout"]["pay"] | Outputs["payments"]["resume"];

/** Includes the contents, so that a request which never arrived is not resent for an edited cart. */
const subjectOf = (cart: Cart) => `${cart.id}:${contentsOf(cart.lines)}`;

export function useCheckout() {
  const cart = useCart();
  const showCart = useShowCart();
  const [card, setCard] = useState<CardReader | null>(null);

  const attempt = useIdempotentMutation<Input, Output>({
    name: "checkout",
    async lookUp(signal) {
      const latest = await api.cart.get.query(undefined, { signal });
      const subject = latest.lines.length > 0 ? subjectOf(latest) : null;
      await showCart(latest);
      // A cart that is paid has no lines, so there is nothing to offer and nothing to adopt.
      const isLive = latest.payment?.status === "pending";
      return { subject, liveKey: (isLive && latest.payment?.idempotencyKey) || null };
    },
    send: (request, signal) => api.checkout.pay.mutate(request, { signal }),
    resume: (idempotencyKey, signal) => api.payments.resume.mutate({ idempotencyKey }, { signal }),
    abandon: (idempotencyKey, signal) =>
      api.payments.abandon.mutate({ idempotencyKey }, { signal }),
    async challenge(clientSecret, signal) {
      if (!card) throw new Error("The card form has not loaded yet");
      return card.handleChallenge(clientSecret, signal);
    },
  });

  function pay(email: string) {
    const { id: cartId, total: expectedTotal } = cart;
    if (!card || !cartId) return;
    attempt.start({
      subject: subjectOf(cart),
      collect: card.collect,
      async prepare(signal) {
        return { cartId, expectedTotal, email, confirmationToken: await card.tokenize(signal) };
      },
    });
  }

  return { cart, attempt, pay, canPay: attempt.canStart && card !== null, onCardReady: setCard };
}

export type CheckoutState = ReturnType<typeof useCheckout>;
