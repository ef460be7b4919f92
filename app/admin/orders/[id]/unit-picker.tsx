import { useState } from "react";
import { refundForUnits } from "@/lib/pricing";
import { Select } from "../../_form/controls";
import type { OrderDetails } from "../../_lib/types";

interface Props {
  details: OrderDetails;
  onAmount(amount: number): void;
}

export function UnitPicker({ details: { order, lines, refundSums }, onAmount }: Props) {
  const [chosen, setChosen] = useState<Record<string, string>>({});

  function choose(units: Record<string, string>) {
    setChosen(units);
    // A refund records only an amount, so restocked units are the only ones known to be refunded.
    const amounts = lines.map((line) =>
      refundForUnits(
        line,
        { units: Number(units[line.productId] ?? 0), earlierUnits: line.restocked },
        order.currency,
      ),
    );
    onAmount(
      Math.min(
        amounts.reduce((sum, it) => sum + it, 0),
        refundSums.refundable,
      ),
    );
  }

  return (
    <details>
      <summary className="link cursor-pointer py-1">Work it out from items</summary>
      <div className="mt-2 grid gap-4">
        <p className="text-muted">With their share of discount and tax, and without shipping.</p>
        {lines.map(({ productId, name, quantity, restocked }) => (
          <Select
            key={productId}
            label={`Units of ${name}`}
            none="None"
            options={upTo(quantity - restocked)}
            value={chosen[productId] ?? ""}
            onChange={(units) => choose({ ...chosen, [productId]: units })}
          />
        ))}
      </div>
    </details>
  );
}

const upTo = (last: number) =>
  Array.from({ length: last }, (_, index) => ({ code: `${index + 1}`, name: `${index + 1}` }));
