import type { ReactNode } from "react";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Totals } from "@/lib/pricing";

interface Props extends Totals {
  currency: string;
  discountCode: string | null;
  shippingName: string | null;
  /** The shipping or the tax is not known yet. */
  awaitsAddress?: boolean;
}

/** The amounts that make up a quote's or an order's total. Empty ones are left out. */
export function Breakdown({ awaitsAddress, ...totals }: Props) {
  const { subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded } = totals;
  const money = useMoney();
  const show = (amount: number) => money(amount, totals.currency);
  const isTaxAdded = tax > 0 && !isTaxIncluded;
  return (
    <dl className="mt-5 space-y-2 border-t border-line pt-4 text-sm">
      {(discount > 0 || shippingName || isTaxAdded) && (
        <Fact name="Subtotal">{show(subtotal)}</Fact>
      )}
      {discount > 0 && <Fact name={`Discount (${discountCode})`}>−{show(discount)}</Fact>}
      {shippingName && (
        <Fact name={`Shipping (${shippingName})`}>{shipping > 0 ? show(shipping) : "Free"}</Fact>
      )}
      {isTaxAdded && <Fact name="Tax">{show(tax)}</Fact>}
      <Fact name={awaitsAddress ? "Total so far" : "Total"} isStrong>
        {show(totals.total)}
      </Fact>
      {tax > 0 && isTaxIncluded && <Fact name="Includes tax of">{show(tax)}</Fact>}
    </dl>
  );
}

interface FactProps {
  name: string;
  isStrong?: boolean;
  children: ReactNode;
}

/** One row of a `<dl>`. */
export function Fact({ name, isStrong, children }: FactProps) {
  return (
    <div
      className={`flex items-baseline justify-between gap-4 ${isStrong ? "text-base font-semibold" : ""}`}
    >
      <dt className={`max-w-3/5 shrink-0 wrap-anywhere ${isStrong ? "" : "text-muted"}`}>{name}</dt>
      <dd className="text-right tabular-nums wrap-anywhere">{children}</dd>
    </div>
  );
}
