import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { Elements, PaymentElement, useElements, useStripe } from "@stripe/react-stripe-js";
import type { Appearance, Stripe } from "@stripe/stripe-js";
import { loadStripe } from "@stripe/stripe-js/pure";
import { usePathname } from "next/navigation";
import { useEffect, useState } from "react";
import { Notice } from "@/app/_components/notice";
import { INSTANT_VERIFICATION, SAVED_USAGE, verifiesBankAccounts } from "@/lib/payment-methods";
import type { CardFormProps } from "./card-form";
import { createStripeReader } from "./stripe-reader";

const APPEARANCE: Appearance = {
  variables: {
    colorPrimary: "#14594a",
    colorText: "#1c2321",
    colorDanger: "#a3261c",
    borderRadius: "8px",
  },
};

export default function StripeCardForm({
  settings,
  amount,
  currency,
  methods,
  savesMethod,
  ...props
}: CardFormProps<"stripe">) {
  const [stripe, setStripe] = useState<Stripe | null>(null);
  const [hasFailed, setHasFailed] = useState(false);

  useEffect(() => {
    // A script that stalls never fails. If it does arrive later, the form takes the message's place.
    const timer = setTimeout(() => setHasFailed(true), DEFAULT_TIMINGS.tryTimeoutMs);
    loadStripe(settings.publishableKey).then(setStripe, () => setHasFailed(true));
    return () => clearTimeout(timer);
  }, [settings.publishableKey]);

  if (!stripe) {
    if (hasFailed) return <LoadFailure />;
    return (
      <p className="grid h-40 place-items-center rounded-xl bg-paper text-sm text-muted">
        Loading the payment form…
      </p>
    );
  }
  return (
    <Elements
      // `paymentMethodOptions` cannot be updated.
      key={String(verifiesBankAccounts(methods))}
      stripe={stripe}
      // Stripe refuses to confirm unless the types, their options and the usage are those of the server's intent.
      options={{
        mode: "payment",
        amount,
        currency,
        allowedPaymentMethodTypes: methods,
        ...(verifiesBankAccounts(methods) && { paymentMethodOptions: INSTANT_VERIFICATION }),
        // Null, since an option that is left out keeps its last value.
        setupFutureUsage: savesMethod ? SAVED_USAGE : null,
        appearance: APPEARANCE,
      }}
    >
      <CardFields {...props} />
    </Elements>
  );
}

type FieldsProps = Pick<CardFormProps, "isLocked" | "isHidden" | "onReady" | "onMethod">;

function CardFields({ isLocked, isHidden, onReady, onMethod }: FieldsProps) {
  const stripe = useStripe();
  const elements = useElements();
  const [status, setStatus] = useState<"loading" | "ready" | "failed">("loading");

  useEffect(() => {
    if (!stripe || !elements || status !== "ready") return;
    onReady(createStripeReader(stripe, elements));
    return () => onReady(null);
  }, [stripe, elements, status, onReady]);

  if (status === "failed") return <LoadFailure />;
  return (
    // Not the Element's own readOnly, which would change it while it is being submitted.
    <div inert={isLocked} hidden={isHidden}>
      <PaymentElement
        onChange={({ value }) => onMethod(value.type)}
        onReady={() => setStatus("ready")}
        onLoadError={() => setStatus("failed")}
      />
    </div>
  );
}

function LoadFailure() {
  const path = usePathname();
  return (
    <div role="alert">
      <Notice tone="problem" title="The payment form couldn't load">
        Check your connection and any content blocker, then{" "}
        <a href={path} className="link">
          reload this page
        </a>
        .
      </Notice>
    </div>
  );
}
