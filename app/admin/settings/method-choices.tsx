import { useId } from "react";
import { Badge } from "@/app/_components/badge";
import { ALL_METHODS, findMisfit, type Method, rulesOf } from "@/lib/payment-methods";
import type { Control } from "../_form/controls";

function describeMethod(method: Method): string {
  const {
    flow,
    currencies,
    needs,
    businessDays,
    returnDays,
    unauthorizedReturnMonths: months,
  } = rulesOf(method);
  const longer = months ? `, or ${months} months if it was not authorized` : "";
  const meaning = {
    instant: "Paid at once.",
    redirect: "The customer leaves the shop to approve it, and comes back.",
    debit: `A debit: it takes up to ${businessDays} business days and can fail, and the bank can return it for ${returnDays} days${longer}.`,
  }[flow];
  const where = currencies ? currencies.join(", ").toUpperCase() : "Any currency";
  return `${where}. ${meaning}${needs ? ` Needs ${rulesOf(needs).name}.` : ""}`;
}

type Props = Omit<Control<Method[]>, "label" | "hint"> & { currency: string };

/** One that does not suit the currency can stay ticked, and is offered once the currency changes. */
export function MethodChoices({ name, value, error, onChange, currency }: Props) {
  const id = useId();
  const toggle = (method: Method, isOn: boolean) =>
    onChange(ALL_METHODS.filter((it) => (it === method ? isOn : value.includes(it))));
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">Ways to pay</legend>
      <p className="text-muted">
        Activate each in Stripe's dashboard before you tick it here, or Stripe may refuse every
        payment. Apple Pay and Google Pay count as cards.
      </p>
      <p id={`${id}-error`} className="text-danger not-empty:mt-1.5">
        {error}
      </p>
      {ALL_METHODS.map((method) => (
        <div key={method} className="mt-1">
          <label className="flex min-h-9 items-center gap-2.5">
            <input
              type="checkbox"
              name={name}
              checked={value.includes(method)}
              onChange={(event) => toggle(method, event.target.checked)}
              aria-invalid={error ? true : undefined}
              aria-describedby={`${id}-error ${id}-${method}`}
              className="size-4 shrink-0 accent-brand"
            />
            {rulesOf(method).name}
          </label>
          <p id={`${id}-${method}`} className="-mt-1 pl-6.5 text-muted">
            {describeMethod(method)}{" "}
            {findMisfit(method, { amount: 1, currency }) && (
              <Badge tone="quiet">{`Not offered in ${currency.toUpperCase()}`}</Badge>
            )}
          </p>
        </div>
      ))}
    </fieldset>
  );
}
