import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-money";
import type { Wallet } from "@/app/_lib/api";
import { LocalTime } from "@/app/orders/local-time";
import { orderNumber } from "@/lib/protocol";

const DESCRIPTIONS: Record<Wallet["entries"][number]["kind"], string> = {
  top_up: "Added by card",
  spend: "Used for an order",
  spend_returned: "Returned, as the payment didn't go through",
  refund: "Refunded as credit",
  top_up_refund: "Refunded to your card",
  top_up_refund_failed: "Returned, as the refund didn't reach your card",
  chargeback: "Taken back by your bank",
  chargeback_won: "Returned, as your bank's claim has ended",
};

export function Ledger({ entries }: Wallet) {
  const money = useMoney();
  return (
    <section aria-labelledby="activity" className="panel p-5 text-sm sm:p-6">
      <h2 id="activity" className="text-base font-semibold">
        Recent activity
      </h2>
      {entries.length === 0 && (
        <p className="mt-3 text-muted">Credit that you add or use is listed here.</p>
      )}
      <ul className="divide-y divide-line">
        {entries.map(({ id, kind, amount, currency, orderId, createdAt }) => (
          <li key={id} className="flex justify-between gap-4 py-3 last:pb-0">
            <div>
              <p className="font-medium">{DESCRIPTIONS[kind]}</p>
              <p className="mt-0.5 text-xs text-muted">
                <LocalTime iso={createdAt} /> ·{" "}
                <Link href={`/orders/${orderId}`} prefetch={false} className="link">
                  {orderNumber(orderId)}
                </Link>
              </p>
            </div>
            <p
              className={`font-medium whitespace-nowrap tabular-nums ${amount > 0 ? "text-brand" : ""}`}
            >
              {amount > 0 ? "+" : "−"}
              {money(Math.abs(amount), currency)}
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}
