import type { Failure } from "@payonce/trpc/attempt";
import {
  type ReactNode,
  type RefObject,
  type SubmitEvent,
  useEffect,
  useRef,
  useState,
} from "react";
import type { CardPayment } from "@/app/_hooks/use-card-payment";
import type { CardFormConfig } from "@/server/runtime/config";
import { AttemptStatus } from "./attempt-status";
import { CardForm } from "./card-form/card-form";
import { Icon } from "./icon";
import { PolicyLinks } from "./site-footer";

const INVALID = "[aria-invalid=true]";

interface Props {
  title: string;
  attempt: CardPayment;
  /** What the card is charged. Null when no card is needed. */
  card: { settings: CardFormConfig; amount: number; currency: string } | null;
  submitLabel: string;
  /** The amount is not settled. The button can still be pressed, which points out why. */
  isHeld?: boolean;
  /** Unless it gives true, the first invalid field gets the focus. */
  onSubmit(): unknown;
  /** The fields above the card. */
  children: ReactNode;
  /** Whatever must be answered last, just above the button. */
  question?: ReactNode;
}

export function PaymentForm({ title, attempt, card, submitLabel, ...props }: Props) {
  const { isBusy } = attempt;
  const canSubmit = attempt.canStart && (attempt.hasCard || !card);
  const form = useFocusOnStatus(attempt.failure, attempt.canCancel);
  const focusFirstError = useFocusOnError(form);

  async function onSubmit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!(await props.onSubmit())) focusFirstError();
  }

  return (
    // Outside a <dialog>, this method makes a submit from before hydration do nothing at all.
    <form
      ref={form}
      method="dialog"
      noValidate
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
      <button
        type="submit"
        disabled={!canSubmit}
        aria-disabled={props.isHeld || undefined}
        className="button mt-6 min-h-12 w-full text-base"
      >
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
      <PolicyLinks className="mt-2 justify-center text-xs" />
    </form>
  );
}

/** Pay loses the focus when it is disabled, and on a phone the status may be below the fold. */
function useFocusOnStatus(failure: Failure | null, isWaiting: boolean) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!failure && !isWaiting) return;
    const find = (selector: string) => form.current?.querySelector<HTMLElement>(selector);
    (find(INVALID) ?? find("[role=status]"))?.focus();
  }, [failure, isWaiting]);
  return form;
}

/** Returns a function that focuses the first invalid field, once the errors have been rendered. */
function useFocusOnError(form: RefObject<HTMLFormElement | null>) {
  const [requests, setRequests] = useState(0);
  useEffect(() => {
    if (requests > 0) form.current?.querySelector<HTMLElement>(INVALID)?.focus();
  }, [requests, form]);
  return () => setRequests((count) => count + 1);
}
