import { type ComponentProps, type SubmitEvent, useState } from "react";
import { Field } from "@/app/_components/field";
import { useMoney } from "@/app/_hooks/use-money";
import { editableAmount, parseMoney } from "@/lib/money";
import type { OrderDetails } from "../../_lib/types";
import { UnitPicker } from "./unit-picker";
import type { RefundChoice } from "./use-refund";

interface Props {
  details: OrderDetails;
  canSubmit: boolean;
  onSubmit(choice: RefundChoice): void;
}

export function RefundForm({ details, canSubmit, onSubmit }: Props) {
  const money = useMoney();
  const { order, lines, refundSums } = details;
  const { currency } = order;
  const [typed, setTyped] = useState(editableAmount(refundSums.refundable, currency));
  const [error, setError] = useState<string>();
  const parsed = readAmount(typed, refundSums.refundable, currency, money);
  const restockable = lines.filter((line) => line.tookStock && line.restocked < line.quantity);

  function type(text: string) {
    setTyped(text);
    setError(undefined);
  }

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if ("error" in parsed) {
      setError(parsed.error);
      return event.currentTarget.querySelector("input")?.focus();
    }
    const form = new FormData(event.currentTarget);
    onSubmit({
      amount: parsed.amount,
      destination: form.get("destination") === "credit" ? "credit" : "original",
      restock: restockable
        .map(({ productId }) => ({ productId, quantity: Number(form.get(`restock ${productId}`)) }))
        .filter((line) => line.quantity > 0),
    });
  }

  return (
    <form method="dialog" onSubmit={submit}>
      <fieldset disabled={!canSubmit} className="grid min-w-0 gap-4">
        <Field
          label={`Amount (${currency.toUpperCase()})`}
          inputMode="decimal"
          autoComplete="off"
          value={typed}
          onChange={(event) => type(event.target.value)}
          error={error}
        />
        {lines.length > 0 && (
          <UnitPicker details={details} onAmount={(it) => type(editableAmount(it, currency))} />
        )}
        <Destination details={details} />
        {restockable.map(({ productId, name, quantity, restocked }) => (
          <Field
            key={productId}
            label={`Restock ${name} (up to ${quantity - restocked})`}
            name={`restock ${productId}`}
            type="number"
            min={0}
            max={quantity - restocked}
            defaultValue={0}
          />
        ))}
        <button type="submit" className="button">
          Refund {"amount" in parsed && money(parsed.amount, currency)}
        </button>
      </fieldset>
    </form>
  );
}

function readAmount(
  typed: string,
  refundable: number,
  currency: string,
  money: ReturnType<typeof useMoney>,
) {
  const parsed = parseMoney(typed, currency);
  return "amount" in parsed && parsed.amount > refundable
    ? { error: `Only ${money(refundable, currency)} is left to refund.` }
    : parsed;
}

function Destination({ details: { order, payment } }: { details: OrderDetails }) {
  if (order.kind === "top_up") {
    return <p className="text-muted">It goes to the card, and the credit is taken back first.</p>;
  }
  const original = payment.creditAmount > 0 ? "The way it was paid, card first" : "The card";
  const credit = order.hasAccount ? "Store credit" : "Store credit (a guest has no wallet)";
  return (
    <fieldset>
      <legend className="mb-0.5 font-medium">Refund to</legend>
      <Option label={original} value="original" defaultChecked />
      <Option label={credit} value="credit" disabled={!order.hasAccount} />
    </fieldset>
  );
}

function Option({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="flex min-h-9 items-center gap-2.5 has-disabled:text-muted">
      <input {...input} type="radio" name="destination" className="size-4 accent-brand" />
      {label}
    </label>
  );
}
