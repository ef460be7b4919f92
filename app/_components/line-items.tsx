import type { OrderSummary } from "@/app/_lib/api";
import { formatMoney } from "@/lib/money";
import type { IconName } from "./icon";
import { Picture } from "./picture";

export type Line = Omit<OrderSummary["lines"][number], "pictureUrl"> & {
  pictureUrl: string | null;
  icon?: IconName;
};

/** The lines and total of a cart or an order. */
export function LineItems({
  lines,
  total,
  currency,
}: Pick<OrderSummary, "total" | "currency"> & { lines: Line[] }) {
  return (
    <>
      <ul className="space-y-4">
        {lines.map((line) => (
          <li key={line.productId} className="flex items-center gap-4 text-sm">
            <Picture url={line.pictureUrl} icon={line.icon} className="w-16 rounded-lg" />
            <div className="min-w-0 flex-1">
              <p className="font-medium">{line.name}</p>
              <p className="text-muted">
                {line.quantity} × {formatMoney(line.unitPrice, currency)}
              </p>
            </div>
            <p className="tabular-nums">{formatMoney(line.unitPrice * line.quantity, currency)}</p>
          </li>
        ))}
      </ul>
      <p className="mt-5 flex justify-between border-t border-line pt-4 font-semibold">
        <span>Total</span>
        <span className="tabular-nums">{formatMoney(total, currency)}</span>
      </p>
    </>
  );
}
