import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { useCardPayment } from "@/app/_hooks/use-card-payment";
import { CHECKOUT_ATTEMPT, useShowCart } from "@/app/_hooks/use-cart";
import type { Cart, Inputs, Order } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { isFinalAnswer } from "@/lib/protocol";
import { contentsOf } from "./repeat-purchase";
import type { Credit } from "./use-credit";
import { QUOTE_QUERY } from "./use-quote";

type Input = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

/** Includes the contents, so that a request which never arrived is not resent for an edited cart. */
export const subjectOf = ({ id, lines }: Pick<Cart, "id" | "lines">) =>
  `${id}:${contentsOf(lines)}`;
const cartIdOf = (subject: string | null) => subject?.split(":")[0];

/** The attempt to pay for a cart, and the order of the payment that is under way for it. */
export function useCheckoutAttempt(cart: Cart, credit: Credit, firstOrder: Order | null) {
  const showCart = useShowCart();
  // The cart does not know of a payment that began after the last look-up.
  const [answeredOrderId, setAnsweredOrderId] = useState<string | null>(null);
  // The server's comparison of this tab's request with the order that it led to.
  const [compared, setCompared] = useState<{ orderId: string; hasOtherDetails: boolean }>();
  const queryClient = useQueryClient();
  const hasLookedUp = useRef(false);

  const attempt = useCardPayment<Input>({
    name: CHECKOUT_ATTEMPT,
    async lookUp(signal) {
      const [latest, balance] = await Promise.all([
        api.cart.get.query(undefined, { signal }),
        credit.fetchBalance(signal),
      ]);
      const subject = latest.lines.length > 0 ? subjectOf(latest) : null;
      // A look-up follows every failure, so this also updates the balance after `credit_short`.
      credit.showBalance(balance);
      await showCart(latest);
      setAnsweredOrderId(null);
      // A code or a rate can change while the cart does not. The first quote came with the page.
      if (hasLookedUp.current && !latest.payment) {
        void queryClient.invalidateQueries({ queryKey: [QUOTE_QUERY] }, { cancelRefetch: false });
      }
      hasLookedUp.current = true;
      // A cart that is paid has no lines, so there is nothing to offer and nothing to adopt.
      const isLive = latest.payment?.status === "pending";
      return { subject, liveKey: (isLive && latest.payment?.idempotencyKey) || null };
    },
    async send(request, signal) {
      credit.setSent(request.credit ?? 0);
      const answer = await api.checkout.pay.mutate(request, { signal });
      setCompared({ orderId: answer.orderId, hasOtherDetails: answer.hasOtherDetails === true });
      if (!isFinalAnswer(answer)) setAnsweredOrderId(answer.orderId);
      return answer;
    },
    resume: (idempotencyKey, signal) => api.payments.resume.mutate({ idempotencyKey }, { signal }),
    // The attempt's own cart: under a new cookie its key would look unused, and so "failed".
    abandon: (idempotencyKey, signal, subject, input) =>
      api.payments.abandon.mutate(
        { idempotencyKey, cartId: cartIdOf(subject), confirmationToken: input?.confirmationToken },
        { signal },
      ),
  });

  const orderId = answeredOrderId ?? (cart.payment?.status === "pending" && cart.payment.orderId);
  const { data: liveOrder } = useQuery({
    queryKey: ["live-order", orderId],
    queryFn: orderId ? () => api.orders.get.query({ orderId }) : skipToken,
    initialData: firstOrder?.id === orderId ? firstOrder : undefined,
    // An order's prices never change.
    staleTime: Infinity,
  });

  return { attempt, isLive: Boolean(orderId), liveOrder, compared };
}
