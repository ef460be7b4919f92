import { withTimeout } from "@payonce/trpc/attempt";
import { keepPreviousData, useIsMutating, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { useAttempt } from "@/app/_hooks/use-attempt";
import { useFreshMethods } from "@/app/_hooks/use-card-payment";
import { CHECKOUT_ATTEMPT, useShowCart } from "@/app/_hooks/use-cart";
import type { Cart, Outputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { followUpCalls, subjectOf } from "@/app/checkout/cart-calls";
import { forgetDraft } from "@/app/checkout/draft-store";
import { useRepeatedOrder } from "@/app/checkout/repeat-question";
import { ExpressCheckout } from "@/app/express/express-checkout";
import { findObstacle } from "@/app/express/obstacle";
import type { ExpressProps, PayInput } from "@/app/express/types";

type Answer = Outputs["checkout"]["pay"] | Outputs["payments"]["resume"];

const QUOTE_QUERY = "cart-quote";

interface Props extends Pick<ExpressProps, "settings"> {
  cart: Cart;
  /** True from a wallet's approval until its payment fails. */
  onPaying(isPaying: boolean): void;
}

/** The cart's wallets, and the payment that one of them starts. */
export function CartExpress({ cart, settings, onPaying }: Props) {
  const attempt = useWalletAttempt();
  const offer = useOffer(cart);
  const { answer, isBusy, phase } = attempt;

  const isPaying = isBusy || answer !== null;
  const report = useEffectEvent(onPaying);
  useEffect(() => report(isPaying), [isPaying]);

  if (answer) return <Ordered {...answer} />;
  const isUnderWay = phase === "preparing" || phase === "sending";
  return (
    <div>
      {offer && <ExpressCheckout {...{ settings, offer, attempt }} />}
      {(isBusy || attempt.failure) && (
        <div className="mb-5">
          <AttemptStatus {...attempt} notice={attempt.notice ?? (isUnderWay ? SENDING : null)} />
        </div>
      )}
    </div>
  );
}

const SENDING = {
  tone: "waiting",
  title: "Processing your payment",
  detail: "You'll be charged once, even if you reload or lose your connection.",
} as const;

/** Under the checkout's name, so that the checkout finishes whatever this page leaves. */
function useWalletAttempt() {
  const router = useRouter();
  const showCart = useShowCart();
  const queryClient = useQueryClient();
  const { key, ...attempt } = useAttempt<PayInput, Answer>({
    name: CHECKOUT_ATTEMPT,
    async lookUp(signal) {
      const latest = await api.cart.get.query(undefined, { signal });
      await showCart(latest);
      // A look-up follows every failure, which may have been over a rate or a tax.
      void queryClient.invalidateQueries({ queryKey: [QUOTE_QUERY] }, { cancelRefetch: false });
      // Never adopted: a customer who only looks at their cart must not be sent to a bank.
      return { subject: latest.lines.length > 0 ? subjectOf(latest) : null, liveKey: null };
    },
    send: (request, signal) => api.checkout.pay.mutate(request, { signal }),
    ...followUpCalls,
    // The checkout has the card form, which opens the stored attempt's challenge.
    challenge: () => new Promise(() => router.push("/checkout")),
  });
  useFreshMethods(attempt.failure);
  return { ...attempt, isBusy: key !== null };
}

/** The cart's price before any address, ready for a click that cannot wait for the network. */
function useOffer({ id: cartId, lines, currency }: Cart) {
  const { data: quote, isPlaceholderData } = useQuery({
    queryKey: [QUOTE_QUERY, cartId, currency, lines],
    queryFn: () => api.checkout.quote.mutate({ cartId: cartId ?? "" }, withTimeout()),
    enabled: cartId !== null,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const first = { quote: null, purchases: [] };
  const { repeatedOrderId, knowsPurchases } = useRepeatedOrder(cartId, { lines }, first);
  const isEditing = useIsMutating() > 0;
  if (!cartId || !quote) return null;
  const obstacle = findObstacle(quote, {
    isUpdating: isPlaceholderData || isEditing || !knowsPurchases,
    repeatAdvice: repeatedOrderId && "choose Check out",
  });
  return { cartId, quote, credit: 0, obstacle };
}

/** Opens the receipt, unless the order is not the one that the sheet showed. */
function Ordered(answer: Answer) {
  const router = useRouter();
  const hasOtherDetails = "hasOtherDetails" in answer && answer.hasOtherDetails;
  const receipt = `/orders/${answer.orderId}`;
  useEffect(() => {
    forgetDraft();
    if (!hasOtherDetails) router.replace(receipt);
  }, [hasOtherDetails, receipt, router]);

  const link = (
    <Link href={receipt} className="link">
      View your order
    </Link>
  );
  return (
    <div role="alert" className="mb-5">
      {hasOtherDetails ? (
        <Notice tone="problem" title="Already ordered in another tab, with other details">
          What you chose in your wallet was not used, and there is nothing more to pay. {link}
        </Notice>
      ) : (
        <Notice tone="good" title="Your order is placed">
          There is no need to pay again. {link}
        </Notice>
      )}
    </div>
  );
}
