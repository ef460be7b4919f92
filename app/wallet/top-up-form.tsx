import { useForm } from "react-hook-form";
import { Field } from "@/app/_components/field";
import { PaymentForm } from "@/app/_components/payment-form";
import { useMoney } from "@/app/_hooks/use-shop";
import { chargeLimits } from "@/lib/money";
import { parseMoney } from "@/lib/parse-money";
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
  email,
  attempt,
  liveAmount,
  topUp,
  cardForm,
}: WalletState & { cardForm: CardFormConfig }) {
  const money = useMoney();
  const { register, handleSubmit, watch, clearErrors, formState } = useForm({
    defaultValues: { amount: "" },
    reValidateMode: "onSubmit",
  });
  const entered = readAmount(watch("amount"), currency, money);
  const amount = liveAmount ?? entered.amount;

  return (
    <PaymentForm
      title="Add credit"
      attempt={attempt}
      card={{
        settings: cardForm,
        amount: amount ?? chargeLimits(currency).min,
        currency,
        account: email,
      }}
      submitLabel={amount ? `Add ${money(amount, currency)}` : "Add credit"}
      onSubmit={handleSubmit(() => entered.amount && topUp(entered.amount))}
    >
      <Field
        label={`Amount in ${currency.toUpperCase()}`}
        inputMode="decimal"
        autoComplete="off"
        readOnly={attempt.isBusy}
        error={formState.errors.amount?.message}
        {...register("amount", { validate: () => entered.error, onChange: () => clearErrors() })}
      />
      {attempt.isBusy && liveAmount !== null && liveAmount !== entered.amount && (
        <p className="text-sm font-medium">
          {`A top-up of ${money(liveAmount, currency)} is under way.`}
        </p>
      )}
    </PaymentForm>
  );
}
