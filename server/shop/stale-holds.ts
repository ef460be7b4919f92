import { sql } from "drizzle-orm";
import { discountCodes, products } from "./schema";

// A pending payment holds its stock and its use of a code. After five minutes the hold is stale: what
// it holds is on sale again, and the payment is canceled if another customer comes to pay for that.

/** A payment under review holds nothing, or has been charged. */
export const staleOrderIds = sql`array(select order_id from payments
  where status = 'pending' and review_reason is null and created_at < now() - interval '5 minutes')`;

// One object for all products, so that PostgreSQL works it out once, and only if one is limited.
const staleUnits = sql`(select jsonb_object_agg(product_id, units) from (
  select product_id, sum(quantity) filter (where took_stock) as units from order_lines
  where order_id = any(${staleOrderIds}) group by product_id) as held)`;

/** The units that a customer can have. Null means unlimited. */
export const availableStock = sql<number | null>`case when ${products}.stock is not null
  then ${products}.stock + coalesce((${staleUnits} ->> ${products}.id)::int, 0) end`;

export const isUsedUp = sql<boolean>`case when ${discountCodes}.uses >= ${discountCodes}.use_limit
  then ${discountCodes}.uses - ${discountCodes}.use_limit >= (select count(*) from orders
    where id = any(${staleOrderIds}) and discount_code = ${discountCodes}.code) else false end`;
