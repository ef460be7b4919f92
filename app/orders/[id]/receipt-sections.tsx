import type { ReactNode } from "react";
import { Icon } from "@/app/_components/icon";
import { useServerWording } from "@/app/_components/server-wording";
import { useMoney, useShop } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { addressLines } from "@/lib/address-label";
import { rulesOf } from "@/lib/payment-methods";
import { nameUnits } from "@/lib/units";
import { LocalTime } from "../local-time";

export function Downloads({ downloads }: Order) {
  if (downloads.length === 0) return null;
  return (
    <ReceiptSection title="Downloads">
      <ul className="mt-2">
        {downloads.map(({ productId, name, url }) => (
          <li key={productId}>
            <a href={url} rel="noreferrer" className="link inline-flex gap-2 py-1.5 wrap-anywhere">
              <Icon name="download" />
              {name}
            </a>
          </li>
        ))}
      </ul>
    </ReceiptSection>
  );
}

export function Delivery(order: Order) {
  const { address, requiresShipping, parcels, unitsToShip } = order;
  const { locale } = useShop();
  const agreed = useServerWording();
  if (!address) return null;
  return (
    <ReceiptSection title={requiresShipping ? "Delivery" : "Place of purchase"}>
      {/* Each line takes its direction from its own text, and cannot reorder its neighbours. */}
      <p className="mt-2 text-left whitespace-pre-line wrap-anywhere [unicode-bidi:plaintext]">
        {agreed("address", addressLines(address, locale).join("\n"))}
      </p>
      {parcels.map(({ id, shippedAt, lines, carrier, trackingUrl }) => (
        <div key={id} className="mt-3 space-y-1 border-t border-line pt-3 wrap-anywhere">
          <p className="font-medium text-brand">
            Shipped <LocalTime iso={shippedAt} />
            {carrier && <bdi> by {carrier}</bdi>}
          </p>
          <p>{nameUnits(lines, order.lines).join(", ")}</p>
          {trackingUrl && (
            <a href={trackingUrl} rel="noreferrer" className="link inline-block py-1">
              Track this parcel
            </a>
          )}
        </div>
      ))}
      {unitsToShip > 0 && (
        <p className="mt-3 text-muted">
          {parcels.length > 0 ? "The rest is not shipped yet." : "Not shipped yet."}
        </p>
      )}
    </ReceiptSection>
  );
}

type Refund = Order["refunds"][number];

function describeRefund(
  { status, cardAmount, creditAmount, isCreditGiven }: Refund,
  method: Order["method"],
  show: (amount: number) => string,
): string {
  const toAccount = cardAmount > 0 && `${show(cardAmount)} to your ${rulesOf(method).account}`;
  const asCredit = creditAmount > 0 && `${show(creditAmount)} as store credit`;
  const parts = [toAccount, asCredit].filter(Boolean).join(" and ");
  if (!parts) return "We took these off your order. There was nothing to refund for them.";
  if (status === "pending") return `We're refunding ${parts}.`;
  if (status === "succeeded") {
    return `We refunded ${parts}.${toAccount ? " Banks can take 10 working days to show it." : ""}`;
  }
  const kept = asCredit && isCreditGiven ? ` You keep the ${asCredit}.` : "";
  return `Our refund of ${kept ? toAccount : parts} did not arrive. We have been told.${kept}`;
}

export function Refunds({ refunds, currency, lines, method }: Order) {
  const money = useMoney();
  if (refunds.length === 0) return null;
  return (
    <ReceiptSection title="Refunds">
      <ul className="divide-y divide-line">
        {refunds.map((refund) => (
          <li key={refund.id} className="py-3 last:pb-0">
            <p className={refund.status === "failed" ? "text-danger" : undefined}>
              {describeRefund(refund, method, (amount) => money(amount, currency))}
            </p>
            <p className="wrap-anywhere">{nameUnits(refund.lines, lines).join(", ")}</p>
            <p className="mt-0.5 text-xs text-muted">
              <LocalTime iso={refund.createdAt} />
            </p>
          </li>
        ))}
      </ul>
    </ReceiptSection>
  );
}

function ReceiptSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="panel mt-4 p-5 text-sm sm:p-6">
      <h2 className="text-base font-semibold">{title}</h2>
      {children}
    </section>
  );
}
