import Link from "next/link";
import { type SubmitEvent, useEffect, useRef } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Field } from "@/app/_components/field";
import { Icon } from "@/app/_components/icon";
import type { Failure } from "@/lib/attempt/types";
import { formatMoney } from "@/lib/money";
import type { CardFormConfig } from "@/server/config";
import { CardForm } from "./card-form/card-form";
import type { CheckoutState } from "./use-checkout";

interface Props extends CheckoutState {
  cardForm: CardFormConfig;
  /** A recent order for exactly the things in this cart. */
  repeatedOrderId?: string;
}

export function PaymentForm({
  cart,
  attempt,
  pay,
  canPay,
  onCardReady,
  cardForm,
  repeatedOrderId,
}: Props) {
  const isBusy = attempt.key !== null;
  const form = useFocusOnNews(attempt.failure, attempt.canCancel);

  function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    pay(String(new FormData(event.currentTarget).get("email")));
  }

  return (
    // Outside a <dialog>, this method makes a submit from before hydration do nothing at all.
    <form
      ref={form}
      method="dialog"
      onSubmit={onSubmit}
      aria-label="Payment"
      className="panel p-5 sm:p-6"
    >
      <div className="space-y-4">
        <h2 className="font-semibold">Payment</h2>
        <Field
          label="Email"
          name="email"
          type="email"
          autoComplete="email"
          placeholder="you@example.com"
          required
          readOnly={isBusy}
          error={attempt.failure?.fieldErrors?.email}
        />
        <CardForm
          settings={cardForm}
          amount={cart.total}
          currency={cart.currency}
          isLocked={isBusy}
          onReady={onCardReady}
        />
        {repeatedOrderId && <RepeatQuestion orderId={repeatedOrderId} isLocked={isBusy} />}
      </div>
      <button type="submit" disabled={!canPay} className="button mt-6 min-h-12 w-full text-base">
        <Icon name={isBusy ? "spinner" : "lock"} className="size-4.5" />
        {isBusy ? "Processing…" : `Pay ${formatMoney(cart.total, cart.currency)}`}
      </button>
      <p aria-live="polite" className="sr-only">
        {isBusy && "Processing your payment"}
      </p>
      <AttemptStatus {...attempt} />
      {!attempt.notice && (
        <p className="mt-4 text-center text-xs text-muted">
          You'll be charged once, even if you reload or lose your connection.
        </p>
      )}
    </form>
  );
}

/** Pay loses the focus when it is disabled, and on a phone the news may be below the fold. */
function useFocusOnNews(failure: Failure | null, isWaiting: boolean) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!failure && !isWaiting) return;
    const find = (selector: string) => form.current?.querySelector<HTMLElement>(selector);
    (find("[aria-invalid=true]") ?? find("[role=status]"))?.focus();
  }, [failure, isWaiting]);
  return form;
}

function RepeatQuestion({ orderId, isLocked }: { orderId: string; isLocked: boolean }) {
  return (
    <div className="rounded-xl bg-wait-soft p-4 text-sm">
      <p>
        You bought exactly this within the last hour, and{" "}
        <Link href={`/orders/${orderId}`} className="link">
          that order is paid
        </Link>
        . Do you want it again?
      </p>
      <label className="mt-3 flex items-center gap-2.5 font-medium">
        <input type="checkbox" required disabled={isLocked} className="size-5 accent-brand" />
        Yes, buy it again
      </label>
    </div>
  );
}
