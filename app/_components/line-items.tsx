import type { ReactNode } from "react";
import { useMoney } from "@/app/_hooks/use-shop";
import type { OrderSummary } from "@/app/_lib/api";
import type { IconName } from "./icon";
import { Picture } from "./picture";

export type Line = Pick<
  OrderSummary["lines"][number],
  "productId" | "name" | "unitPrice" | "quantity"
> & {
  pictureUrl: string | null;
  icon?: IconName;
  note?: ReactNode;
};

/** The lines of a cart or an order. */
export function LineItems({ lines, currency }: { lines: Line[]; currency: string }) {
  const money = useMoney();
  return (
    <ul className="space-y-4">
      {lines.map((line) => (
        <li key={line.productId} className="flex items-center gap-4 text-sm">
          <Picture url={line.pictureUrl} icon={line.icon} className="w-16 rounded-lg" />
          <div className="min-w-0 flex-1">
            <p className="font-medium wrap-anywhere">{line.name}</p>
            <p className="text-muted">
              {line.quantity} × <bdi>{money(line.unitPrice, currency)}</bdi>
            </p>
            {line.note}
          </div>
          <p className="tabular-nums">{money(line.unitPrice * line.quantity, currency)}</p>
        </li>
      ))}
    </ul>
  );
}

/** A top-up has no lines of its own, so it is shown as one. */
export function linesOf({ kind, lines, total }: OrderSummary): Line[] {
  if (kind !== "top_up") return lines;
  const name = "Store credit";
  return [
    { productId: kind, name, unitPrice: total, quantity: 1, pictureUrl: null, icon: "wallet" },
  ];
}
