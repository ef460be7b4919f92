import { unitsOwed } from "@/lib/units";
import { Check } from "../../_form/controls";
import type { OrderDetails } from "../../_lib/types";
import { UnitSelect } from "./unit-select";

type Line = OrderDetails["lines"][number];

export interface LinePick {
  quantity: number;
  isReturn?: boolean;
  /** Unless staff say otherwise, units go back on sale if none of them is with the customer. */
  isRestocked?: boolean;
}

export const refundableUnits = (line: Line) => line.quantity - line.refundedUnits;

/** What a pick comes to for the line as it now stands, since the page keeps itself fresh. */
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

export function UnitPicker(
  props: ReturnType<typeof readPick> & { onChange(change: Partial<LinePick>): void },
) {
  const { line, quantity, returns, withCustomer, restockable, isRestocked, onChange } = props;
  if (refundableUnits(line) === 0) return null;
  return (
    <div>
      <UnitSelect
        label={`Units of ${line.name}`}
        max={refundableUnits(line)}
        value={quantity}
        onChange={(units) => onChange({ quantity: units })}
      />
      {quantity > 0 && withCustomer > 0 && (
        <Check
          label={`${line.name} was sent back`}
          value={returns > 0}
          onChange={(isReturn) => onChange({ isReturn })}
        />
      )}
      {restockable > 0 && (
        <Check
          label={`Restock ${restockable} × ${line.name}`}
          value={isRestocked}
          onChange={(isRestocked) => onChange({ isRestocked })}
        />
      )}
    </div>
  );
}
