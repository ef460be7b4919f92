import { unitsToShip } from "@/lib/units";
import { isAnyOf } from "../db/any-of";
import type { Database } from "../db/client";
import { readOrderLines } from "../shop/goods";
import { awaitsShipping, orders } from "../shop/schema";
import { pageOfOrders } from "./rows";

/** The longest wait comes first. Each line has the units that are still to be packed. */
export async function listToShip(db: Database, cursor?: string | null) {
  const page = await pageOfOrders(db, awaitsShipping(orders), "oldest", cursor);
  const ids = page.orders.map((order) => order.id);
  const { id, address, shippingName } = orders;
  const [lines, destinations] = await Promise.all([
    readOrderLines(db, ids),
    db.select({ id, address, shippingName }).from(orders).where(isAnyOf(id, ids)),
  ]);
  const toPack = (orderId: string) =>
    lines
      .filter((line) => line.orderId === orderId && unitsToShip(line) > 0)
      .map((line) => ({ productId: line.productId, name: line.name, quantity: unitsToShip(line) }));
  return {
    ...page,
    orders: page.orders.map((order) => ({
      ...order,
      ...destinations.find((it) => it.id === order.id),
      lines: toPack(order.id),
    })),
  };
}
