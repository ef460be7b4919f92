import { useMoney } from "@/app/_hooks/use-money";
import type { Order } from "@/app/_lib/api";
import { nameUnits } from "@/lib/units";
import { LocalTime } from "../local-time";
import { ReceiptSection } from "./receipt-section";

type Refund = Order["refunds"][number];

function describeRefund(
  { status, cardAmount, creditAmount, isCreditGiven }: Refund,
  show: (amount: number) => string,
): string {
  const toCard = cardAmount > 0 && `${show(cardAmount)} to your card`;
  const asCredit = creditAmount > 0 && `${show(creditAmount)} as store credit`;
  const parts = [toCard, asCredit].filter(Boolean).join(" and ");
  if (!parts) return "We took these off your order. There was nothing to refund for them.";
  if (status === "pending") return `We're refunding ${parts}.`;
  if (status === "succeeded") {
    return `We refunded ${parts}.${toCard ? " Banks can take 10 working days to show it." : ""}`;
  }
  const kept = asCredit && isCreditGiven ? ` You keep the ${asCredit}.` : "";
  return `Our refund of ${kept ? toCard : parts} did not arrive. We have been told.${kept}`;
}

export function Refunds({ refunds, currency, lines }: Order) {
  const money = useMoney();
  if (refunds.length === 0) return null;
  return (
    <ReceiptSection title="Refunds">
      <ul className="divide-y divide-line">
        {refunds.map((refund) => (
          <li key={refund.id} className="py-3 last:pb-0">
            <p className={refund.status === "failed" ? "text-danger" : undefined}>
              {describeRefund(refund, (amount) => money(amount, currency))}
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
