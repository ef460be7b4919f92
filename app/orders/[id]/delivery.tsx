import { Icon } from "@/app/_components/icon";
import { useServerWording } from "@/app/_components/server-wording";
import { useShop } from "@/app/_hooks/use-shop";
import type { Order } from "@/app/_lib/api";
import { addressLines } from "@/lib/address";
import { LocalTime } from "../local-time";
import { isFullyRefunded } from "../refunded";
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
  const { address, requiresShipping, status, shippedAt } = order;
  const { locale } = useShop();
  const agreed = useServerWording();
  if (!address) return null;
  const isAwaited = requiresShipping && status === "paid" && !isFullyRefunded(order);
  return (
    <ReceiptSection title={requiresShipping ? "Delivery" : "Place of purchase"}>
      {/* Each line takes its direction from its own text, and cannot reorder its neighbours. */}
      <p className="mt-2 text-left whitespace-pre-line wrap-anywhere [unicode-bidi:plaintext]">
        {agreed("address", addressLines(address, locale).join("\n"))}
      </p>
      {shippedAt ? (
        <p className="mt-3 font-medium text-brand">
          Shipped <LocalTime iso={shippedAt} />
        </p>
      ) : (
        isAwaited && <p className="mt-3 text-muted">Not shipped yet.</p>
      )}
    </ReceiptSection>
  );
}
