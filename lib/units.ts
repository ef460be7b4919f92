// The state of an order's goods, line by line.

export interface Units {
  productId: string;
  quantity: number;
}

export interface RefundLine extends Units {
  /** What was paid for these units. Staff may have refunded more or less. */
  amount: number;
  // These two add up to less than `quantity` when it repeats a refund that failed.
  calledOff: number;
  returned: number;
}

interface LineState {
  quantity: number;
  calledOff: number;
  shipped: number;
  requiresShipping: boolean;
}

/** A download's units are never shipped, so they stay owed until they are called off. */
export const unitsOwed = (line: LineState) => line.quantity - line.calledOff - line.shipped;

export const unitsToShip = (line: LineState) => (line.requiresShipping ? unitsOwed(line) : 0);

export function unitsOf(list: Units[], productId: string): number {
  return list.reduce((sum, it) => sum + (it.productId === productId ? it.quantity : 0), 0);
}

/** Such as "2 × Stoneware Mug". */
export function nameUnits(list: Units[], lines: { productId: string; name: string }[]): string[] {
  return list.map(({ productId, quantity }) => {
    return `${quantity} × ${lines.find((line) => line.productId === productId)?.name}`;
  });
}
