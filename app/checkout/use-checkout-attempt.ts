import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { useCardPayment } from "@/app/_hooks/use-card-payment";
import { CHECKOUT_ATTEMPT, useShowCart } from "@/app/_hooks/use-cart";
import type { Cart, Inputs, Order } from "@/app/_lib/api";
import { api, isUnauthorized } from "@/app/_lib/client";
import { creditToUse } from "@/lib/money";
import { isFinalAnswer } from "@/lib/protocol";
import { followUpCalls, subjectOf } from "./cart-calls";
import { QUOTE_QUERY } from "./use-quote";

type Input = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

/** The attempt to pay for a cart, and the order of the payment that is under way for it. */
export function useCheckoutAttempt(cart: Cart, credit: Credit, firstOrder: Order | null) {
  const showCart = useShowCart();
  // The cart does not know of a payment that began after the last look-up.
  const [answeredOrderId, setAnsweredOrderId] = useState<string | null>(null);
  // The server's comparison of this tab's request with the order that it led to.
  const [compared, setCompared] = useState<{
    orderId: string;
    hasOtherDetails: boolean;
    request: Input;
  }>();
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
      setCompared({
        orderId: answer.orderId,
        hasOtherDetails: answer.hasOtherDetails === true,
        request,
      });
      if (!isFinalAnswer(answer)) setAnsweredOrderId(answer.orderId);
      return answer;
    },
    ...followUpCalls,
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

/** A priced cart, or a live payment's order, which has the credit that it took. */
type Bill = { total: number; currency: string; creditAmount?: number };

/** The customer's store credit, and its share of a bill. `initialBalance` is null for a guest. */
export function useCredit(initialBalance: number | null, isChosen: boolean) {
  const [balance, setBalance] = useState(initialBalance ?? 0);
  // After a reload, the request that is being resent has credit that has left the balance.
  const [sent, setSent] = useState<number | null>(null);

  async function fetchBalance(signal: AbortSignal): Promise<number> {
    if (initialBalance === null) return 0;
    const wallet = await api.wallet.get.query(undefined, { signal }).catch(nullIfSignedOut);
    return wallet?.balance ?? 0;
  }

  function showBalance(latest: number) {
    setSent(null);
    setBalance(latest);
  }

  function shareOf({ total, currency, creditAmount }: Bill) {
    // A live payment's credit has already left the balance, and another tab may have chosen it.
    const live = creditAmount ?? sent;
    const offered = live || creditToUse(balance, total, currency);
    return { offered, amount: live ?? (isChosen ? offered : 0) };
  }

  return { balance, setSent, fetchBalance, showBalance, shareOf };
}

type Credit = ReturnType<typeof useCredit>;

/** Someone who has signed out since can still pay by card. */
function nullIfSignedOut(error: unknown): null {
  if (isUnauthorized(error)) return null;
  throw error;
}
