import { useState } from "react";
import { get, type RegisterOptions } from "react-hook-form";
import { describeShortage, useCart } from "@/app/_hooks/use-cart";
import type { Order, Quote } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { subjectOf } from "./cart-calls";
import { addressOf, type Draft, draftOf, type FieldName, type FieldTexts, placeOf } from "./draft";
import { differsFromOffer } from "./other-details";
import type { Purchase } from "./repeat-purchase";
import { useRepeatedOrder } from "./repeat-question";
import { useCheckoutAttempt, useCredit } from "./use-checkout-attempt";
import { useDraft, useDraftAfterPayment } from "./use-draft";
import { useFieldErrors, useStandingFailure } from "./use-errors";
import { type FirstQuote, useQuote } from "./use-quote";

/** How things stood when the server rendered the page. */
export interface CheckoutStart {
  quote: FirstQuote;
  liveOrder: Order | null;
  /** An order for the same goods that has just failed at the bank. */
  failedOrder: Order | null;
  purchases: Purchase[];
  /** The account's. A guest has no email and a null balance. */
  email?: string;
  balance: number | null;
}

export function useCheckout(start: CheckoutStart) {
  const cart = useCart();
  const { form, draft, typed } = useDraft(cart.id, start.failedOrder, start.email);
  const wallet = useCredit(start.balance, draft.usesCredit !== "");
  const { attempt, isLive, liveOrder, compared } = useCheckoutAttempt(
    cart,
    wallet,
    start.liveOrder,
  );
  useDraftAfterPayment(liveOrder, form, typed);
  const { failure } = attempt;
  const isLocked = attempt.isBusy || isLive;
  const isPaused = isLocked || attempt.answer !== null;
  const pricing = useQuote(cart, draft, { first: start.quote, isPaused, failure });
  const { quote } = pricing;

  const bill = liveOrder ?? { ...quote, shippingName: quote.shippingRate?.name ?? null };
  const credit = { ...wallet, ...wallet.shareOf(bill) };
  const cardAmount = bill.total - credit.amount;

  const { repeatedOrderId, isRepeatedProcessing, knowsPurchases } = useRepeatedOrder(
    cart.id,
    quote,
    start,
  );
  const { isSubmitted } = form.formState;
  const { errors, hasGaps } = useFieldErrors({
    draft,
    isSubmitted,
    pricing,
    failure,
    repeatedOrderId,
  });
  const hasShortage = !isLocked && quote.lines.some(describeShortage);
  const hasProblems = Object.keys(quote.problems).length > 0;
  const isUpdating = !pricing.isCurrent || !knowsPurchases;
  const standingFailure = useStandingFailure(failure, {
    ...{ errors, hasShortage, cardAmount, balance: wallet.balance },
    isCaughtUp: attempt.canStart && pricing.isCurrent,
  });
  const [wasPressedEarly, setWasPressedEarly] = useState(false);

  /** Returns false if something has to be put right first. */
  function pay(): boolean {
    setWasPressedEarly(isUpdating || "discountCode" in quote.problems);
    // The last use of a code comes back when the payment that held it fails.
    if (quote.problems.discountCode) pricing.renew();
    // So does stock, and a shortage does not alter the total, so the server is left to judge it.
    const isGone = quote.lines.some((line) => line.isArchived);
    if (!cart.id || isUpdating || hasProblems || isGone || hasGaps) return false;
    pricing.accept();
    const subject = subjectOf({ id: cart.id, lines: quote.lines });
    const input = { cartId: cart.id, ...detailsOf(quote, draft, credit.amount) };
    if (cardAmount === 0) attempt.start({ subject, prepare: async () => input });
    else {
      attempt.startWithCard(
        subject,
        input.email,
        (means) => ({ ...input, ...means }),
        (request, signal) => api.checkout.headStart.mutate({ ...input, ...request }, { signal }),
      );
    }
    return true;
  }

  /** Whether an order of this cart is not the one that this tab offered, as far as is known. */
  function hasOtherDetails(orderId: string, order: Order | undefined): boolean {
    if (compared?.orderId === orderId) return compared.hasOtherDetails;
    const offer = {
      draft,
      typed,
      shown: pricing.shown.at(-1),
      openedDuringPayment: !!start.liveOrder,
    };
    return order !== undefined && differsFromOffer(order, offer);
  }

  const values = liveOrder ? draftOf(liveOrder) : draft;
  const shownErrors: FieldTexts = isLocked ? {} : errors;

  /** A text field's props. `defaultValue` puts its text in the server's HTML. */
  const field = (name: FieldName, options?: RegisterOptions<Draft, FieldName>) => ({
    ...(liveOrder ? { name } : form.register(name, options)),
    // On blur the form reads the control, and a select whose options are still loading is empty.
    onBlur: undefined,
    defaultValue: get(liveOrder ? values : form.formState.defaultValues, name) as string,
    error: shownErrors[name],
    readOnly: isLocked,
  });

  return {
    ...{ cart, pricing, liveOrder, bill, credit, cardAmount, repeatedOrderId, hasOtherDetails },
    ...{ isLocked, isUpdating, hasShortage, wasPressedEarly, values, field },
    ...{ compared, isRepeatedProcessing },
    account: start.email,
    setValue: form.setValue,
    pay: form.handleSubmit(pay),
    attempt: { ...attempt, notice: attempt.noticeWith(standingFailure) },
    isPriced: !isUpdating && !hasProblems && !hasShortage,
    awaitsAddress: !liveOrder && Object.keys(quote.problems).some((it) => it.startsWith("address")),
    errors: shownErrors,
  };
}

/** What the page showed, as `checkout.pay` takes it. */
function detailsOf(quote: Quote, draft: Draft, credit: number) {
  const addresses = { address: addressOf(draft), country: placeOf(draft), nothing: undefined };
  return {
    expectedTotal: quote.total,
    expectedCurrency: quote.currency,
    expectedDigest: quote.digest,
    email: draft.email,
    address: addresses[quote.needs],
    shippingRateId: quote.shippingRate?.id,
    discountCode: quote.discountCode ?? undefined,
    credit: credit || undefined,
  };
}

export type CheckoutState = ReturnType<typeof useCheckout>;
