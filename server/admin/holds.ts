import { and, eq, isNull, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { payments } from "../payments/schema";
import { discountCodes, orderLines, orders } from "../shop/schema";
import { orderSummary, PAGE_SIZE } from "./rows";

/** Unpaid orders that hold limited stock or a use of a limited code, oldest first. */
export function listHolds(db: Database) {
  const holdsStock = sql`(select bool_or(${orderLines.tookStock}) from ${orderLines}
    where ${orderLines.orderId} = ${orders.id})`;
  return db
    .select(orderSummary)
    .from(payments)
    .innerJoin(orders, eq(orders.id, payments.orderId))
    .leftJoin(discountCodes, eq(discountCodes.code, orders.discountCode))
    .where(
      and(
        sql`${payments.status} = 'pending'`,
        isNull(payments.reviewReason),
        sql`(${holdsStock} or ${discountCodes.useLimit} is not null)`,
      ),
    )
    .orderBy(payments.createdAt)
    .limit(PAGE_SIZE);
}
