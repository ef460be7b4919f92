import { unitsOwed } from "@/lib/units";
import { Check, UnitSelect } from "../../_form/controls";
import type { OrderDetails } from "../../_lib/types";

type Line = OrderDetails["lines"][number];

export interface LinePick {
  quantity?: number;
  isReturn?: boolean;
  /** Unless staff say otherwise, units go back on sale if none of them is with the customer. */
  isRestocked?: boolean;
}

export const refundableUnits = (line: Line) => line.quantity - line.refundedUnits;

/** Applies a pick to the line as it is now, since polling can change it while the form is open. */
export function readPick(line: Line, pick: LinePick | undefined) {
  const quantity = Math.min(pick?.quantity ?? 0, refundableUnits(line));
  const withCustomer = line.shipped - line.returned;
  const returns = pick?.isReturn ? Math.min(quantity, withCustomer) : 0;
  // Units whose refund failed have left the order already.
  const unpaid = line.calledOff + line.returned - line.refundedUnits;
  const leaving = returns + Math.max(quantity - returns - unpaid, 0);
  const restockable = line.tookStock ? leaving : 0;
  const isRestocked = pick?.isRestocked ?? leaving - returns <= unitsOwed(line);
  return {
    ...{ line, quantity, returns, withCustomer, restockable, isRestocked },
    restock: isRestocked ? restockable : 0,
  };
}

type Props = ReturnType<typeof readPick> & { onChange(change: LinePick): void };

export function UnitPicker({ line, quantity, restockable, onChange, ...pick }: Props) {
  if (refundableUnits(line) === 0) return null;
  return (
    <div>
      <UnitSelect
        label={`Units of ${line.name}`}
        max={refundableUnits(line)}
        value={quantity}
        onChange={(quantity) => onChange({ quantity })}
      />
      {quantity > 0 && pick.withCustomer > 0 && (
        <Check
          label={`${line.name} was sent back`}
          value={pick.returns > 0}
          onChange={(isReturn) => onChange({ isReturn })}
        />
      )}
      {restockable > 0 && (
        <Check
          label={`Restock ${restockable} × ${line.name}`}
          value={pick.isRestocked}
          onChange={(isRestocked) => onChange({ isRestocked })}
        />
      )}
    </div>
  );
}
