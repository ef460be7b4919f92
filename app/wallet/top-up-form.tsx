import { useEffect, useRef, useState } from "react";
import { Field } from "@/app/_components/field";
import { PaymentForm } from "@/app/_components/payment-form";
import { useMoney } from "@/app/_hooks/use-shop";
import { chargeLimits, parseMoney } from "@/lib/money";
import type { CardFormConfig } from "@/server/runtime/config";
import type { WalletState } from "./use-wallet";

/** The server checks the limits too, but the Payment Element will not load outside them. */
function readAmount(
  typed: string,
  currency: string,
  money: ReturnType<typeof useMoney>,
): { amount?: number; error?: string } {
  const parsed = parseMoney(typed, currency);
  if ("error" in parsed) return parsed;
  const { min, max } = chargeLimits(currency);
  if (parsed.amount < min) return { error: `Add at least ${money(min, currency)}.` };
  if (parsed.amount > max) return { error: `Add at most ${money(max, currency)}.` };
  return parsed;
}

export function TopUpForm({
  wallet: { currency },
  attempt,
  liveAmount,
  topUp,
  cardForm,
}: WalletState & { cardForm: CardFormConfig }) {
  const money = useMoney();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [error, setError] = useState<string>();
  // What was typed before hydration raised no event.
  useEffect(() => setTyped(input.current?.value ?? ""), []);
  const entered = readAmount(typed, currency, money);
  const amount = liveAmount ?? entered.amount;

  function onSubmit() {
    setError(entered.error);
    if (entered.amount) topUp(entered.amount);
    return entered.amount !== undefined;
  }

  return (
    <PaymentForm
      title="Add credit"
      attempt={attempt}
      card={{ settings: cardForm, amount: amount ?? chargeLimits(currency).min, currency }}
      submitLabel={amount ? `Add ${money(amount, currency)}` : "Add credit"}
      onSubmit={onSubmit}
    >
      <Field
        ref={input}
        label={`Amount in ${currency.toUpperCase()}`}
        inputMode="decimal"
        autoComplete="off"
        readOnly={attempt.isBusy}
        error={error}
        onChange={(event) => {
          setTyped(event.target.value);
          setError(undefined);
        }}
      />
      {attempt.isBusy && liveAmount !== null && liveAmount !== entered.amount && (
        <p className="text-sm font-medium">
          {`A top-up of ${money(liveAmount, currency)} is under way.`}
        </p>
      )}
    </PaymentForm>
  );
}
