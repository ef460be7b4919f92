import { useCart } from "@/app/_hooks/use-cart";
import type { Order } from "@/app/_lib/api";
import { describeShortage } from "@/app/_lib/shortage";
import { addressOf, draftOf, type FieldErrors, placeOf } from "./draft";
import { contentsOf, type Purchase } from "./repeat-purchase";
import { subjectOf, useCheckoutAttempt } from "./use-checkout-attempt";
import { useCredit } from "./use-credit";
import { useDraft } from "./use-draft";
import { useFieldErrors } from "./use-field-errors";
import { type FirstQuote, useQuote } from "./use-quote";

/** How things stood when the server rendered the page. */
export interface CheckoutStart {
  quote: FirstQuote;
  liveOrder: Order | null;
  purchases: Purchase[];
  /** The account's. A guest has no email and a null balance. */
  email?: string;
  balance: number | null;
}

export function useCheckout(start: CheckoutStart) {
  const cart = useCart();
  const wallet = useCredit(start.balance);
  const { draft, edit } = useDraft(cart.id, start.email);
  const { attempt, isLive, liveOrder } = useCheckoutAttempt(cart, wallet, start.liveOrder);
  const { failure } = attempt;
  const pricing = useQuote(cart, draft, { first: start.quote, isPaused: isLive, failure });
  const { quote } = pricing;

  const bill = liveOrder ?? { ...quote, shippingName: quote.shippingRate?.name ?? null };
  const credit = { ...wallet, ...wallet.shareOf(bill) };
  const cardAmount = bill.total - credit.amount;

  const contents = contentsOf(quote.lines);
  const repeatedOrderId = start.purchases.find((it) => it.contents === contents)?.orderId;
  const fields = useFieldErrors({ draft, pricing, failure, repeatedOrderId });
  const isLocked = attempt.isBusy || isLive;
  const hasShortage = !isLocked && quote.lines.some(describeShortage);
  const isPriced = pricing.isCurrent && Object.keys(quote.problems).length === 0 && !hasShortage;

  /** Returns false if something has to be put right first. */
  function pay(): boolean {
    fields.revealAll();
    if (!cart.id || !isPriced || fields.hasGaps) return false;
    const subject = subjectOf({ id: cart.id, lines: quote.lines });
    const input = {
      cartId: cart.id,
      expectedTotal: quote.total,
      expectedCurrency: quote.currency,
      email: draft.email,
      address: { address: addressOf(draft), country: placeOf(draft), nothing: undefined }[
        quote.needs
      ],
      shippingRateId: quote.shippingRate?.id,
      discountCode: quote.discountCode ?? undefined,
      credit: credit.amount || undefined,
    };
    if (cardAmount > 0)
      attempt.startWithCard(subject, (confirmationToken) => ({ ...input, confirmationToken }));
    else attempt.start({ subject, prepare: async () => input });
    return true;
  }

  return {
    ...{ cart, attempt, pricing, liveOrder, bill, credit, cardAmount, repeatedOrderId },
    ...{ isLocked, isPriced, hasShortage, edit, pay },
    awaitsAddress: !liveOrder && Object.keys(quote.problems).some((it) => it.startsWith("address")),
    values: liveOrder ? draftOf(liveOrder) : draft,
    errors: isLocked ? ({} as FieldErrors) : fields.errors,
  };
}

export type CheckoutState = ReturnType<typeof useCheckout>;
