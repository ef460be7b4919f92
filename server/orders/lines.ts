import { and, eq } from "drizzle-orm";
import { nameUnits, type Units, unitsToShip } from "@/lib/units";
import type { Database } from "../db/client";
import { isAnyOf, onlyRow } from "../db/sql";
import { payments } from "../payments/schema";
import { Refusal } from "../refusal";
import { type Order, type OrderLine, orderLines, orders } from "./schema";

// An order's units change under the lock on its payment, which refunds and disputes take too.
// The order's own row is locked next, then a wallet, a discount code, and products.

export function orderNotFound(): Refusal {
  return new Refusal("NOT_FOUND", "That order was not found.", { reason: "unknown_order" });
}

export function readOrderLines(db: Database, orderIds: string[]) {
  return db
    .select()
    .from(orderLines)
    .where(isAnyOf(orderLines.orderId, orderIds))
    .orderBy(orderLines.position);
}

/** For a caller that holds the lock on the order's payment. */
export async function lockOrder(tx: Database, orderId: string): Promise<Order> {
  return onlyRow(await tx.select().from(orders).where(eq(orders.id, orderId)).for("no key update"));
}

export async function lockPaymentAndOrder(tx: Database, orderId: string) {
  const [payment] = await tx
    .select()
    .from(payments)
    .where(eq(payments.orderId, orderId))
    .for("no key update");
  if (!payment) throw orderNotFound();
  const order = await lockOrder(tx, orderId);
  return { payment, order, lines: await readOrderLines(tx, [orderId]) };
}

/** Such as "2 × Stoneware Mug, 1 × Field Guide". */
export function nameGoods(kind: Order["kind"], lines: (Units & { name: string })[]): string {
  return kind === "top_up" ? "Store credit" : nameUnits(lines, lines).join(", ");
}

export const countUnitsToShip = (lines: Parameters<typeof unitsToShip>[0][]) =>
  lines.reduce((sum, line) => sum + unitsToShip(line), 0);

type Counts = Partial<Pick<OrderLine, "calledOff" | "shipped" | "returned">>;

/** Takes all of one order's lines, and stores the counts that `change` gives for each. */
export async function changeUnits(
  tx: Database,
  lines: OrderLine[],
  change: (line: OrderLine) => Counts | undefined,
): Promise<void> {
  const changed: OrderLine[] = [];
  for (const line of lines) {
    const counts = change(line);
    changed.push({ ...line, ...counts });
    if (!counts) continue;
    await tx
      .update(orderLines)
      .set(counts)
      .where(and(eq(orderLines.orderId, line.orderId), eq(orderLines.position, line.position)));
  }
  const unitsToShip = countUnitsToShip(changed);
  const orderId = lines[0]?.orderId;
  if (orderId && unitsToShip !== countUnitsToShip(lines)) {
    await tx.update(orders).set({ unitsToShip }).where(eq(orders.id, orderId));
  }
}
