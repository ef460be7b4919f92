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
import { useShop } from "@/app/_hooks/use-shop";
import { rulesOf } from "@/lib/payment-methods";
import { AttemptStatus } from "./attempt-status";
import { Icon } from "./icon";
import { type Chargeable, PaymentFields } from "./payment-fields";
import { PolicyLinks } from "./site-footer";

const INVALID = "[aria-invalid=true]";

interface Props {
  title: string;
  attempt: CardPayment;
  /** What Stripe is to charge. Null when that is nothing. */
  card: Chargeable | null;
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
  const { isBusy, bankWait } = attempt;
  const status = useStatus(attempt);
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
        {card && <PaymentFields {...card} attempt={attempt} />}
        {props.question}
      </div>
      <button
        type="submit"
        disabled={!canSubmit}
        aria-disabled={props.isHeld || undefined}
        className="button mt-6 min-h-12 w-full text-base"
      >
        <Icon name={isBusy ? "spinner" : "lock"} className="size-4.5" />
        {isBusy ? (bankWait?.label ?? "Processing…") : submitLabel}
      </button>
      <p aria-live="polite" className="sr-only">
        {isBusy && !bankWait && "Processing your payment"}
      </p>
      <AttemptStatus {...attempt} {...status}>
        {bankWait?.offer && attempt.canCancel && (
          <>
            <button type="button" onClick={bankWait.offer.leave} className="button mt-3 w-full">
              {bankWait.offer.label}
            </button>
            <p className="mt-4 text-sm text-muted">{bankWait.offer.cancelWarning}</p>
          </>
        )}
      </AttemptStatus>
      {!status.notice && (
        <p className="mt-4 text-center text-xs text-muted">
          You'll be charged once, even if you reload or lose your connection.
        </p>
      )}
      <PolicyLinks className="mt-2 justify-center text-xs" />
    </form>
  );
}

/** The attempt's status, in the words that suit the shop's methods and a wait at the bank. */
function useStatus({ phase, notice, canCancel, cancelLabel, bankWait }: CardPayment) {
  const [first, ...others] = useShop().paymentMethods;
  const { flow, account } = rulesOf(first);
  const isOnlyWay = others.length === 0 && flow === "instant" && !bankWait;
  // The runner passes through `confirming` at each ask, which is no news.
  const isAtBank = bankWait && (phase === "challenge" || phase === "confirming");
  return {
    notice: isAtBank ? bankWait.notice : notice,
    canCancel: canCancel && (!bankWait || bankWait.offer !== undefined),
    cancelLabel: isOnlyWay ? `Cancel and use another ${account}` : cancelLabel,
  };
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
