import { Choice } from "@/app/_components/choice";
import { useFieldError } from "@/app/_components/field";
import { useMoney } from "@/app/_hooks/use-shop";
import type { CheckoutState } from "./use-checkout";

export function ShippingOptions({ pricing, values, errors, setValue, isLocked }: CheckoutState) {
  const { shippingOptions, shippingRate, currency } = pricing.quote;
  const money = useMoney();
  const { attributes, message } = useFieldError(errors.shippingRateId);
  if (shippingOptions.length === 0) return null;
  return (
    <fieldset disabled={isLocked} className="min-w-0">
      <legend className="mb-1.5 text-sm font-medium">Shipping option</legend>
      <div className="space-y-2">
        {shippingOptions.map(({ id, name, cost, freeFrom }) => (
          <Choice
            key={id}
            name="shippingRateId"
            checked={id === (values.shippingRateId || shippingRate?.id)}
            onChange={() => setValue("shippingRateId", id)}
            {...attributes}
          >
            <span className="min-w-0 flex-1 wrap-anywhere">
              <span className="font-medium">{name}</span>
              {cost > 0 && freeFrom !== null && (
                <span className="block text-muted">Free from {money(freeFrom, currency)}</span>
              )}
            </span>
            <span className="tabular-nums">{cost > 0 ? money(cost, currency) : "Free"}</span>
          </Choice>
        ))}
      </div>
      {message}
    </fieldset>
  );
}
