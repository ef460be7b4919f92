import { useMoney } from "@/app/_hooks/use-money";
import type { Totals } from "@/lib/pricing";
import { Fact } from "./fact";

interface Props extends Totals {
  currency: string;
  discountCode: string | null;
  shippingName: string | null;
  /** The shipping or the tax is not known yet. */
  awaitsAddress?: boolean;
}

/** How the total of a quote or an order comes about. Rows that say nothing are left out. */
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
