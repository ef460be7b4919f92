import { type ReactNode, type SubmitEvent, useEffect, useRef } from "react";
import type { CardPayment } from "@/app/_hooks/use-card-payment";
import type { Failure } from "@/lib/attempt/types";
import type { CardFormConfig } from "@/server/config";
import { AttemptStatus } from "./attempt-status";
import { CardForm } from "./card-form/card-form";
import { Icon } from "./icon";

interface Props {
  title: string;
  attempt: CardPayment;
  /** What the card is charged. Null when no card is needed. */
  card: { settings: CardFormConfig; amount: number; currency: string } | null;
  submitLabel: string;
  onSubmit(values: FormData): void;
  /** The fields above the card. */
  children: ReactNode;
  /** Whatever must be answered last, just above the button. */
  question?: ReactNode;
}

export function PaymentForm({ title, attempt, card, submitLabel, ...props }: Props) {
  const { isBusy } = attempt;
  const canSubmit = attempt.canStart && (attempt.hasCard || !card);
  const form = useFocusOnNews(attempt.failure, attempt.canCancel);

  function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    props.onSubmit(new FormData(event.currentTarget));
  }

  return (
    // Outside a <dialog>, this method makes a submit from before hydration do nothing at all.
    <form
      ref={form}
      method="dialog"
      onSubmit={onSubmit}
      aria-label={title}
      className="panel p-5 sm:p-6"
    >
      <div className="space-y-4">
        <h2 className="font-semibold">{title}</h2>
        {props.children}
        {card && <CardForm {...card} isLocked={isBusy} onReady={attempt.onCardReady} />}
        {props.question}
      </div>
      <button type="submit" disabled={!canSubmit} className="button mt-6 min-h-12 w-full text-base">
        <Icon name={isBusy ? "spinner" : "lock"} className="size-4.5" />
        {isBusy ? "Processing…" : submitLabel}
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
