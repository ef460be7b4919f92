import { sql } from "drizzle-orm";
import { isChargebackOf } from "../payments/disputes";
import { disputes, payments, refunds } from "../payments/schema";
import { orders } from "./schema";

// A refund counts while it is on its way, and also if it failed after the customer was told of it.
const calledOff = sql`(select coalesce(sum(${refunds.cardAmount} + ${refunds.creditAmount}), 0)
  from ${refunds} where ${refunds.paymentId} = payment.id
    and (${refunds.status} <> 'failed' or ${refunds.succeededAt} is not null))`;

const isChargedBack = sql`exists (select from ${disputes} where ${isChargebackOf(sql`payment.id`)})`;

/** Whether an order's goods and downloads are due: paid, and not wholly refunded or charged back. */
export const isStillOwed = sql<boolean>`(${orders.status} = 'paid' and not exists (
  select from ${payments} as payment where payment.order_id = ${orders.id}
    and (${calledOff} >= greatest(${orders.total}, 1) or ${isChargedBack})))`;
