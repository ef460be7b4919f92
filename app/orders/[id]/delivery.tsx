import { Icon } from "@/app/_components/icon";
import { useServerWording } from "@/app/_components/server-wording";
import { useShop } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { addressLines } from "@/lib/address-label";
import { nameUnits } from "@/lib/units";
import { LocalTime } from "../local-time";
import { ReceiptSection } from "./receipt-section";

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
