import { useQueryClient } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useCardPayment } from "@/app/_hooks/use-card-payment";
import { useMoney, useShop } from "@/app/_hooks/use-shop";
import type { Outputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { startGuest } from "@/app/_lib/start-guest";
import { chargeLimits } from "@/lib/money";
import type { CardFormConfig } from "@/server/runtime/config";
import { Field } from "./field";
import { PaymentForm } from "./payment-form";

/** What this form adds to the item's own input. */
interface Paying {
  email: string;
  expectedTotal: number;
  expectedCurrency?: string;
  confirmationToken?: string;
  page?: string;
}

type Keyed = Paying & { idempotencyKey: string };

interface Props<Request> {
  title: string;
  /** A procedure whose body is `sellItem`. */
  mutation: {
    mutate(request: Request, options: { signal: AbortSignal }): Promise<Outputs["checkout"]["pay"]>;
  };
  /** What is chosen, if anything yet: the price that is shown, and the input that names it. */
  item: { price: number; input: NoInfer<Omit<Request, keyof Keyed>> } | undefined;
  /** Your own fields. They are disabled while a payment is under way. */
  children?: ReactNode;
}

/** Takes a payment for one item, and then opens its receipt. Use one on a page. */
export function ItemPayment<Request extends Keyed>(props: Props<Request>) {
  const page = usePathname();
  // The key, because the stored attempt is named after the page.
  return <ItemForm key={page} page={page} {...props} />;
}

function ItemForm<Request extends Keyed>(props: Props<Request> & { page: string }) {
  const { page, item } = props;
  const { attempt, settings } = useItemAttempt(page, props.mutation);
  const { currency } = useShop();
  const money = useMoney();
  const emailField = useRef<HTMLInputElement>(null);
  const [wasSubmitted, setWasSubmitted] = useState(false);

  function onSubmit() {
    setWasSubmitted(true);
    if (!item) return false;
    const email = emailField.current?.value ?? "";
    attempt.startWithCard(page, email, ({ confirmationToken }) => ({
      ...item.input,
      ...{ email, expectedTotal: item.price, expectedCurrency: currency, confirmationToken, page },
    }));
    return true;
  }

  const amount = item?.price ?? chargeLimits(currency).min;
  return (
    <div className="mx-auto max-w-lg">
      <PaymentForm
        title={props.title}
        attempt={attempt}
        card={settings ? { settings, amount, currency } : null}
        submitLabel={item ? `Pay ${money(item.price, currency)}` : "Pay"}
        isHeld={!item}
        onSubmit={onSubmit}
      >
        <fieldset disabled={attempt.isBusy} className="space-y-4">
          {props.children}
          {wasSubmitted && !item && (
            <p role="alert" className="text-sm text-danger">
              Choose what to pay for.
            </p>
          )}
        </fieldset>
        <Field
          ref={emailField}
          label="Email"
          type="email"
          autoComplete="email"
          readOnly={attempt.isBusy}
          error={attempt.failure?.fieldErrors?.email}
        />
      </PaymentForm>
    </div>
  );
}

function useItemAttempt<Request extends Keyed>(page: string, mutation: Props<Request>["mutation"]) {
  const [settings, setSettings] = useState<CardFormConfig>();
  // Under another customer a key would look unused: a resend could pay again, and "failed" be false.
  const as = (account: string | undefined, signal: AbortSignal) => ({
    signal,
    context: { account },
  });

  const attempt = useCardPayment<Paying>({
    name: `item:${page}`,
    identify: startGuest,
    async lookUp(signal) {
      const { customerId, liveKey, cardForm } = await api.payments.onPage.query(
        { page },
        { signal },
      );
      setSettings((known) => known ?? cardForm);
      return { subject: null, liveKey, account: customerId ?? undefined };
    },
    send: (request, signal, account) => mutation.mutate(request as Request, as(account, signal)),
    resume: (idempotencyKey, signal, account) =>
      api.payments.resume.mutate({ idempotencyKey }, as(account, signal)),
    abandon: (idempotencyKey, signal, _subject, input, account) =>
      api.payments.abandon.mutate(
        { idempotencyKey, confirmationToken: input?.confirmationToken },
        as(account, signal),
      ),
  });

  const queryClient = useQueryClient();
  const { failure, answer } = attempt;
  useEffect(() => {
    // The page's prices, or what it offers, may be why.
    if (failure?.kind === "refused") void queryClient.invalidateQueries();
  }, [failure, queryClient]);
  useEffect(() => {
    // It replaces the form, so that Back does not offer the same payment again.
    if (answer) location.replace(`/orders/${answer.orderId}`);
  }, [answer]);

  return { attempt, settings };
}
