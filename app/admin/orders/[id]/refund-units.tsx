import type { Control } from "react-hook-form";
import { unitsOwed } from "@/lib/units";
import { Check, UnitSelect } from "../../_form/controls";
import type { OrderDetails } from "../../_lib/types";

type Line = OrderDetails["lines"][number];

interface LinePick {
  quantity: string;
  isReturn?: boolean;
  /** Unless staff say otherwise, units go back on sale if none of them is with the customer. */
  isRestocked?: boolean;
}

export interface RefundValues {
  /** One for each of the order's lines, in their order. */
  picks: LinePick[];
  amount: string;
  destination: "original" | "credit";
}

export const refundableUnits = (line: Line) => line.quantity - line.refundedUnits;

/** Applies a pick to the line as it is now, since polling can change it while the form is open. */
export function readPick(line: Line, pick: LinePick | undefined) {
  const quantity = Math.min(Number(pick?.quantity ?? 0), refundableUnits(line));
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

interface Props extends ReturnType<typeof readPick> {
  control: Control<RefundValues>;
  index: number;
  onUnitsChange(): void;
}

export function UnitPicker({ control, index, line, quantity, restockable, ...pick }: Props) {
  if (refundableUnits(line) === 0) return null;
  return (
    <div>
      <UnitSelect
        control={control}
        name={`picks.${index}.quantity`}
        rules={{ onChange: pick.onUnitsChange }}
        label={`Units of ${line.name}`}
        max={refundableUnits(line)}
        units={quantity}
      />
      {quantity > 0 && pick.withCustomer > 0 && (
        <Check
          control={control}
          name={`picks.${index}.isReturn`}
          label={`${line.name} was sent back`}
          checked={pick.returns > 0}
        />
      )}
      {restockable > 0 && (
        <Check
          control={control}
          name={`picks.${index}.isRestocked`}
          label={`Restock ${restockable} × ${line.name}`}
          checked={pick.isRestocked}
        />
      )}
    </div>
  );
}
