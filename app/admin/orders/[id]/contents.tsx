import { useMoney } from "@/app/_hooks/use-shop";
import { AddressLabel } from "../../_components/address-label";
import { Id, Section } from "../../_components/section";
import type { OrderDetails } from "../../_lib/types";

function describeUnits(line: OrderDetails["lines"][number], canRefund: boolean) {
  const { shipped, calledOff, returned, restocked, refundedUnits } = line;
  const counts = {
    ...{ shipped, "called off": calledOff, returned, restocked },
    "to refund again": canRefund ? calledOff + returned - refundedUnits : 0,
  };
  return Object.entries(counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []))
    .join(", ");
}

export function Contents({ details }: { details: OrderDetails }) {
  const { order, lines, payment, refundSums } = details;
  const money = useMoney();
  const show = (amount: number) => money(amount, order.currency);
  const adjustments = [
    { label: "Discount", detail: order.discountCode, amount: -order.discount || 0 },
    { label: "Shipping", detail: order.shippingName, amount: order.shipping },
    { label: order.isTaxIncluded ? "Tax, included" : "Tax", amount: order.tax },
  ].filter((it) => it.amount !== 0 || it.detail);
  const ids = {
    Order: order.id,
    Payment: payment.id,
    "Stripe payment": payment.intentId,
    "Stripe charge": payment.chargeId,
  };
  return (
    <Section title="Contents">
      <ul className="space-y-2">
        {order.kind === "top_up" && <li>Store credit</li>}
        {lines.map((line) => (
          <li key={line.productId} className="flex justify-between gap-4">
            <span>
              {line.quantity} × {line.name}
              {Object.entries(line.item?.details ?? {}).map(([label, value]) => (
                <span key={label} className="block text-muted wrap-anywhere">
                  {label}: <bdi>{value}</bdi>
                </span>
              ))}
              <span className="block text-muted">
                {describeUnits(line, refundSums.refundable > 0)}
              </span>
            </span>
            <span className="shrink-0 tabular-nums">{show(line.quantity * line.unitPrice)}</span>
          </li>
        ))}
      </ul>
      {adjustments.length > 0 && (
        <dl className="mt-3 space-y-2 border-t border-line pt-3">
          {adjustments.map(({ label, detail, amount }) => (
            <div key={label} className="flex justify-between gap-4">
              <dt>
                {label} <bdi className="text-muted">{detail}</bdi>
              </dt>
              <dd className="shrink-0 tabular-nums">{show(amount)}</dd>
            </div>
          ))}
        </dl>
      )}
      <p className="mt-3 flex justify-between border-t border-line pt-3 font-semibold">
        <span>Total</span>
        <span className="tabular-nums">{show(order.total)}</span>
      </p>
      {order.address && (
        <div className="mt-4">
          <h3 className="text-xs font-medium">{order.requiresShipping ? "Ship to" : "Taxed in"}</h3>
          <AddressLabel address={order.address} />
        </div>
      )}
      <dl className="mt-4 space-y-2">
        {Object.entries(ids).map(
          ([label, id]) =>
            id && (
              <div key={label}>
                <dt className="text-xs font-medium">{label}</dt>
                <dd>
                  <Id>{id}</Id>
                </dd>
              </div>
            ),
        )}
      </dl>
    </Section>
  );
}
