import { type SQL, sql } from "drizzle-orm";
import { takenByDispute } from "../../payments/disputes";
import type { AuditDependencies, Difference } from "./audit";

/** More differences of one kind share a cause, and listing them would only cost memory. */
const MAX_LISTED_PER_KIND = 10_000;

/** Forgotten orders take their code and their credit only when they are adopted or accepted. */
const HOLDING_NOTHING = sql`select order_id from payments where status = 'pending' and review_reason = 'forgotten'`;

/** Each query is one snapshot, and returns a subject and a message for each row that is off. */
const CHECKS: Record<string, SQL> = {
  two_charges_for_a_cart: sql`
    select cart_id::text, format('One cart was paid for by orders %s.', string_agg(order_id::text, ' and '))
    from payments where status = 'succeeded' and cart_id is not null group by cart_id having count(*) > 1`,

  order_disagrees_with_payment: sql`
    select o.id::text, format('Order %s is %s for %s, but its payment is %s for %s.',
      o.id, o.status, o.total, coalesce(p.status, 'missing'), coalesce(p.amount + p.credit_amount, 0))
    from orders o left join payments p on p.order_id = o.id
    where p.id is null or o.total <> p.amount + p.credit_amount or o.currency <> p.currency or (
      (o.status, p.status) not in (('pending', 'pending'), ('pending', 'processing'), ('paid', 'succeeded'), ('canceled', 'failed'))
      and not (o.status = 'canceled' and p.status = 'succeeded' and o.total = 0))`,

  order_disagrees_with_lines: sql`
    select o.id::text, format('Order %s totals %s, but its lines, discount, shipping and tax add up to %s.', o.id, o.total, parts)
    from orders o left join (
      select order_id, sum(unit_price * quantity) from order_lines group by order_id
    ) l on l.order_id = o.id, lateral (
      select coalesce(l.sum, 0) - o.discount + o.shipping + case when o.is_tax_included then 0 else o.tax end as parts
    ) sums
    where o.kind = 'purchase' and o.total <> parts`,

  wrong_code_uses: sql`
    select c.code, format('Code %s counts %s uses, and orders hold %s.', c.code, c.uses, coalesce(o.count, 0))
    from discount_codes c left join (
      select discount_code, count(*) from orders where status <> 'canceled' and id not in (${HOLDING_NOTHING})
      group by discount_code
    ) o on o.discount_code = c.code
    where c.uses <> coalesce(o.count, 0)`,

  wrong_stock: sql`
    select p.id, format('%s has %s in stock, but %s were stocked and orders hold %s.',
      p.id, p.stock, p.units_stocked, coalesce(taken.sum, 0))
    from products p left join (
      select product_id, sum(quantity - restocked) from order_lines l join orders o on o.id = l.order_id
      where l.took_stock and o.status <> 'canceled' group by product_id
    ) taken on taken.product_id = p.id
    where p.stock <> p.units_stocked - coalesce(taken.sum, 0)`,

  wrong_refunded_total: sql`
    select o.id::text, format('Order %s of %s shows %s refunded, and its refunds add up to %s.',
      o.id, o.total, o.refunded, coalesce(r.sum, 0))
    from orders o join payments p on p.order_id = o.id left join (
      select payment_id, sum(
        case when status = 'succeeded' then card_amount else 0 end +
        case when succeeded_at is not null then credit_amount else 0 end
      ) from refunds group by payment_id
    ) r on r.payment_id = p.id
    where o.refunded <> coalesce(r.sum, 0)`,

  // Payments, refunds and disputes are what the rest of the audit compares with Stripe.
  books_disagree_with_order: sql`
    select order_id::text, format('The books of order %s are off by %s at Stripe, %s in sales, %s in refunds and %s in chargebacks.',
      order_id, sum(card), sum(sales), sum(refunded), sum(charged_back))
    from (
      select order_id, card, case kind when 'sale' then card - credit when 'top_up' then card else 0 end as sales,
        case when kind like 'refund%' then credit - card when kind like 'top_up_refund%' then -card else 0 end as refunded,
        case when kind like '%chargeback%' then -card else 0 end as charged_back
      from movements
      union all
      select o.id, o.charged_back - p.amount, -o.total, -o.refunded, -o.charged_back
      from orders o join payments p on p.order_id = o.id where p.status = 'succeeded'
      union all
      select p.order_id, r.card_amount, 0, 0, 0
      from refunds r join payments p on p.id = r.payment_id where r.status = 'succeeded'
    ) parts
    group by order_id having (sum(card), sum(sales), sum(refunded), sum(charged_back)) <> (0, 0, 0, 0)`,

  wrong_charged_back_total: sql`
    select o.id::text, format('Order %s shows %s charged back, and its disputes have taken %s.', o.id, o.charged_back, coalesce(d.sum, 0))
    from orders o left join (
      select p.order_id, sum(${takenByDispute}) from disputes join payments p on p.id = disputes.payment_id
      group by p.order_id
    ) d on d.order_id = o.id
    where o.charged_back <> coalesce(d.sum, 0)`,

  // Credit leaves a wallet when a payment or a top-up's refund starts, and enters the books when that succeeds.
  books_disagree_with_wallet: sql`
    select order_id::text, format('The books of order %s and its wallet differ by %s.', order_id, sum(credit))
    from (
      select order_id, credit from movements where credit <> 0
      union all
      select order_id, -amount from wallet_entries where source_id not in (
        select id from payments where status = 'pending' or status = 'processing'
        union all select id from refunds where status = 'pending'
      )
    ) parts
    group by order_id having sum(credit) <> 0`,

  dashboard_disagrees_with_books: sql`
    select format('%s %s %s', day, currency, kind), format('The dashboard has other figures than the books for %s in %s on %s.',
      replace(kind, '_', ' '), upper(currency), day)
    from (
      select day, currency, kind, movements, card, credit from daily_totals where kind is not null
      union all
      select (created_at at time zone 'UTC')::date, currency, kind, -1, -card, -credit from movements
    ) parts
    group by day, currency, kind having (sum(movements), sum(card), sum(credit)) <> (0, 0, 0)`,

  wrong_units: sql`
    select l.order_id::text, format('Order %s has %s of %s shipped and %s called off or returned, but its parcels hold %s and its refunds took %s.',
      l.order_id, l.shipped, l.product_id, l.called_off + l.returned, coalesce(packed.sum, 0), coalesce(taken.sum, 0))
    from order_lines l join orders o on o.id = l.order_id left join (
      select order_id, line->>'productId' as product_id, sum((line->>'quantity')::int)
      from parcels, json_array_elements(lines) as line where undone_at is null group by 1, 2
    ) packed using (order_id, product_id) left join (
      select p.order_id, line->>'productId' as product_id, sum((line->>'calledOff')::int + (line->>'returned')::int)
      from refunds r join payments p on p.id = r.payment_id, json_array_elements(r.lines) as line
      where r.status <> 'failed' or r.stripe_refund_id is not null group by 1, 2
    ) taken using (order_id, product_id)
    where o.status = 'paid' and (l.shipped, l.called_off + l.returned) <> (coalesce(packed.sum, 0), coalesce(taken.sum, 0))`,

  wrong_units_to_ship: sql`
    select o.id::text, format('Order %s is listed with %s units to ship, and its lines owe %s.', o.id, o.units_to_ship, coalesce(l.sum, 0))
    from orders o left join (
      select order_id, sum(quantity - called_off - shipped) from order_lines where requires_shipping group by order_id
    ) l on l.order_id = o.id
    where o.units_to_ship <> coalesce(l.sum, 0)`,

  wrong_listed_balance: sql`
    select customer_id::text, format('Wallet %s is listed with %s, and its entries add up to %s.', customer_id, b.balance, e.sum)
    from wallet_balances b full join (
      select customer_id, currency, sum(amount) from wallet_entries group by 1, 2
    ) e using (customer_id, currency)
    where b.balance is distinct from e.sum`,

  wrong_wallet_balance: sql`
    select distinct on (customer_id) customer_id::text,
      format('Wallet %s records a balance of %s at entry %s, where its entries add up to %s.',
        customer_id, balance_after, id, sum)
    from (select *, sum(amount) over (partition by customer_id, currency order by id) from wallet_entries) e
    where balance_after <> sum order by customer_id, id`,

  // A top-up that was refunded at Stripe after being spent takes back less, and has its own alarm.
  // So does a chargeback.
  wallet_disagrees_with_order: sql`
    select order_id::text, format('Order %s should have changed a wallet by %s, and changed it by %s.',
      order_id, sum(expected), sum(entered))
    from (
      select order_id, 0 as expected, amount as entered, 0 as slack from wallet_entries
      where kind not like 'chargeback%'
      union all
      select o.id, case when o.kind = 'top_up' and p.status = 'succeeded' then p.amount
        when p.status <> 'failed' and o.id not in (${HOLDING_NOTHING}) then -p.credit_amount else 0 end, 0, 0
      from payments p join orders o on o.id = p.order_id where o.kind = 'top_up' or p.credit_amount > 0
      union all
      select o.id, given - taken, 0, case when r.staff_email is null then taken else 0 end
      from refunds r join payments p on p.id = r.payment_id join orders o on o.id = p.order_id, lateral (
        select case when r.succeeded_at is not null then r.credit_amount else 0 end as given,
          case when o.kind = 'top_up' and r.status <> 'failed' then r.card_amount else 0 end as taken
      ) amounts
    ) parts
    group by order_id having sum(entered) - sum(expected) not between 0 and sum(slack)`,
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
