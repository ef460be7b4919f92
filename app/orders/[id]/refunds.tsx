import type { Order } from "@/app/_lib/api";
import { formatMoney } from "@/lib/money";
import { LocalTime } from "../local-time";

type Refund = Order["refunds"][number];

function describeRefund({ status, cardAmount, creditAmount }: Refund, currency: string): string {
  const toCard = cardAmount > 0 && `${formatMoney(cardAmount, currency)} to your card`;
  const asCredit = creditAmount > 0 && `${formatMoney(creditAmount, currency)} as store credit`;
  const parts = [toCard, asCredit].filter(Boolean).join(" and ");
  if (status === "pending") return `We're refunding ${parts}.`;
  if (status === "succeeded") {
    return `We refunded ${parts}.${toCard ? " Banks can take 10 working days to show it." : ""}`;
  }
  const kept = asCredit ? ` You keep the ${asCredit}.` : "";
  return `Your bank returned our refund of ${toCard}, so it did not arrive. We have been told.${kept}`;
}

export function Refunds({ refunds, currency }: Order) {
  if (refunds.length === 0) return null;
  return (
    <section aria-labelledby="refunds" className="panel mt-4 p-5 text-sm sm:p-6">
      <h2 id="refunds" className="text-base font-semibold">
        Refunds
      </h2>
      <ul className="divide-y divide-line">
        {refunds.map((refund) => (
          <li key={refund.id} className="py-3 last:pb-0">
            <p className={refund.status === "failed" ? "text-danger" : undefined}>
              {describeRefund(refund, currency)}
            </p>
            <p className="mt-0.5 text-xs text-muted">
              <LocalTime iso={refund.createdAt} />
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}
