import { type SQL, sql } from "drizzle-orm";
import type { AuditDependencies, Difference } from "./audit";

/** Past this the cause is one fault, and a longer list would only cost memory. */
const MAX_LISTED_PER_KIND = 10_000;

/** Each query is one snapshot, and returns a subject and a message for each row that is off. */
const CHECKS: Record<string, SQL> = {
  two_charges_for_a_cart: sql`
    select cart_id::text, format('One cart was paid for by orders %s.', string_agg(order_id::text, ' and '))
    from payments where status = 'succeeded' group by cart_id having count(*) > 1`,

  order_disagrees_with_payment: sql`
    select o.id::text, format('Order %s is %s for %s, but its payment is %s for %s.',
      o.id, o.status, o.total, coalesce(p.status, 'missing'), coalesce(p.amount, 0))
    from orders o left join payments p on p.order_id = o.id
    where p.id is null or o.total <> p.amount or o.currency <> p.currency or (o.status, p.status)
      not in (('pending', 'pending'), ('paid', 'succeeded'), ('canceled', 'failed'))`,

  order_disagrees_with_lines: sql`
    select o.id::text, format('Order %s totals %s, but its lines add up to %s.', o.id, o.total, coalesce(l.sum, 0))
    from orders o left join (
      select order_id, sum(unit_price * quantity) from order_lines group by order_id
    ) l on l.order_id = o.id
    where o.total <> coalesce(l.sum, 0)`,

  wrong_stock: sql`
    select p.id, format('%s has %s in stock, but %s were stocked and orders hold %s.',
      p.id, p.stock, p.units_stocked, coalesce(taken.sum, 0))
    from products p left join (
      select product_id, sum(quantity) from order_lines l join orders o on o.id = l.order_id
      where l.took_stock and o.status <> 'canceled' group by product_id
    ) taken on taken.product_id = p.id
    where p.stock <> p.units_stocked - coalesce(taken.sum, 0)`,
};

/** Checks the database against itself. */
export async function* auditSums({
  db,
  onProgress,
}: AuditDependencies): AsyncGenerator<Difference> {
  for (const [kind, query] of Object.entries(CHECKS)) {
    onProgress(`Checking for ${kind}`);
    const rows = await db.execute<{ subject: string; message: string }>(
      sql`select * from (${query}) as found (subject, message) limit ${MAX_LISTED_PER_KIND}`,
    );
    for (const row of rows) yield { kind, ...row };
    if (rows.length === MAX_LISTED_PER_KIND) {
      yield {
        kind,
        subject: "more",
        message: `Only the first ${rows.length} of these are listed.`,
      };
    }
  }
}
