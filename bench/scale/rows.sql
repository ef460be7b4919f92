-- The shop's tables as version 0.3.0 had them, from the plan.
-- The statements do not depend on each other, and run side by side.

insert into timeline_entries (payment_id, id, at, event)
select payment_id, overlay(payment_id::text placing step::text from 1)::uuid, at + step * interval '150 ms', event
from past.orders, lateral (values
  (1, jsonb_build_object('kind', 'attempt', 'key', key)),
  (2, '{"kind": "stripe_call", "call": "create", "outcome": "requires_payment_method"}'),
  (3, '{"kind": "stripe_call", "call": "confirm", "outcome": "ok"}'),
  (4, case status when 'succeeded' then '{"kind": "settled", "outcome": "succeeded"}'::jsonb
    when 'failed' then '{"kind": "settled", "outcome": "failed"}' end),
  (5, case when past.dice(n, 20) < 0.1 then jsonb_build_object('kind', 'replay', 'key', key) end)
) as steps (step, event) where event is not null;

insert into payments (id, customer_id, cart_id, order_id, status, amount, credit_amount, currency, mode,
  stripe_params, intent_id, charge_id, cancel_reason, created_at, settled_at, client_hash, next_check_at)
select payment_id, customer_id, cart_id, order_id, status, amount, credit, 'usd', 'simulated',
  format('{"create":{"amount":%s,"currency":"usd","allowed_payment_method_types":["card"],"metadata":{"payment_id":"%s","order_id":"%s","installation_id":"%s"}},"confirm":{"confirmation_token":"ctoken_%s","return_url":"https://shop.example/checkout"}}',
    amount, payment_id, order_id, (select id from installation), n)::json,
  intent_id, case when status = 'succeeded' then past.stripe_id('ch', n) end,
  case when status = 'failed' then 'declined' end,
  at, case when status <> 'pending' then at + interval '1 second' end, left(customer_id::text, 22), at
from past.orders;

insert into orders (id, customer_id, status, kind, email, access_token, requires_shipping, shipped_at, address,
  locale, subtotal, discount, discount_code, shipping, shipping_name, total, refunded, currency, created_at)
select order_id, customer_id,
  case status when 'succeeded' then 'paid' when 'failed' then 'canceled' else 'pending' end,
  case when is_top_up then 'top_up' else 'purchase' end, email, key::uuid, is_parcel,
  -- The last two days' parcels wait, and at least a page. Half of those refunded in full never left.
  case when is_parcel and status = 'succeeded' and n <= past.size() - greatest(past.size() / 200, 350)
    and (refunded < total or past.dice(n, 21) < 0.5) then at + interval '2 days' end,
  case when is_parcel then
    format('{"name":"%s","line1":"1 Main Street","city":"Austin","region":"TX","postalCode":"78701","country":"US"}',
      past.name(buyer))::json end,
  'en-US', subtotal, discount, case when discount > 0 then 'WELCOME10' end,
  shipping, case when is_parcel then 'Standard' end, total, refunded, 'usd', at
from past.orders;

insert into order_lines (order_id, position, product_id, name, unit_price, quantity, discount, tax, total,
  took_stock, requires_shipping)
select order_id, line - 1, id, name, price, 1, off, 0, price - off, stock is not null, requires_shipping
from past.orders, unnest(product_ids) with ordinality as lines (id, line) join products using (id),
  lateral (select (discount > 0)::int * price / 10) as share (off);

-- As if none had ever been pruned. An answer is as long as a real one, and is never read.
insert into idempotency_keys (customer_id, key, fingerprint, lease_expires_at, answer, created_at)
select customer_id, key, repeat(left(key, 8), 8), at + interval '6 seconds',
  case when status <> 'pending' then repeat(key, 6) end, at
from past.orders;

insert into payment_keys (customer_id, key, fingerprint, payment_id, created_at)
select customer_id, key, repeat(left(key, 8), 8), payment_id, at from past.orders
union all
-- Some of the guests who left had abandoned a key before it reached the shop.
select customer_id, user_id, null, null, at from past.buyers
where buyer > 2 * past.size() and past.dice(buyer, 22) < 0.02;

insert into carts (id, customer_id, created_at, edited_at, replaced_at)
select cart_id, customer_id, at, at, lead(at) over (partition by buyer order by n)
from past.orders where n = purchase and not is_top_up
union all
select past.id('cart', buyer), customer_id, at, at, null from past.buyers where buyer > 2 * past.size();

insert into cart_items (cart_id, product_id, quantity, created_at)
select cart_id, unnest(product_ids), 1, at from past.orders where n = purchase
union all
select past.id('cart', buyer), 'field-guide', 1, at from past.buyers where buyer > 2 * past.size();

insert into users (id, name, email, is_anonymous, created_at, updated_at)
select user_id, '', case when is_guest then 'temp@' || user_id || '.example' else past.email(buyer) end, is_guest, at, at
from past.buyers where buyer >= 0;

insert into customers (id, user_id, first_user_id, created_at)
select customer_id, case when buyer < 0 then (select user_id from past.buyers where buyer = 0) else user_id end, user_id, at
from past.buyers;

insert into sessions (id, user_id, token, expires_at, created_at, updated_at)
select reverse(user_id), user_id, md5(user_id), at + interval '90 days', at, at from past.buyers where buyer >= 0;

insert into accounts (id, user_id, account_id, provider_id, password, created_at, updated_at)
select user_id, user_id, user_id, 'credential', current_setting('past.password_hash'), at, at
from past.buyers where buyer >= 0 and not is_guest;

insert into wallet_entries (customer_id, kind, source_id, order_id, amount, currency, balance_after, created_at)
select customer_id, case when is_top_up then 'top_up' else 'spend' end, payment_id, order_id, change, 'usd',
  sum(change) over (partition by buyer order by n), at
from past.orders, lateral (select case when is_top_up then amount else -credit end) as entry (change)
where status = 'succeeded' and change <> 0 order by n;

insert into refunds (id, payment_id, status, card_amount, staff_email, sends, stripe_refund_id, created_at, succeeded_at)
select past.id('refund', n), payment_id, 'succeeded', refunded, 'staff@example.com', 1, past.stripe_id('re', n),
  at + interval '30 minutes', at + interval '30 minutes'
from past.orders where refunded > 0
union all (
  select past.id('refund', n), payment_id, 'pending', 100, 'staff@example.com', 1, null, at, null
  from past.orders where status = 'succeeded' and not is_top_up and refunded = 0 order by n desc limit 5
);

-- The last month's are open, and at least a page.
insert into disputes (id, payment_id, amount, status, reason, created_at, read_at)
select past.stripe_id('du', n), payment_id, amount,
  case when row_number() over (order by n desc) <= greatest(count(*) over () / 13, 55) then 'needs_response'
    when n % 2 = 0 then 'won' else 'lost' end, 'fraudulent', at, at
from past.orders where is_disputed;

insert into alarms (kind, subject, payment_id, message, created_at, resolved_at)
select 'refund_failed', n::text, payment_id, 'A refund to the card failed.', at,
  case when row_number() over (order by n desc) > 5 then at end
from past.orders where refunded > 0 and past.dice(n, 23) < greatest(0.02, 500.0 / past.size());

-- Mail and events of the last 40 days, which is a little longer than they are kept.
insert into mails (recipient, subject, body, order_id, status, last_error, created_at)
select email, 'Your receipt', repeat('A line of the receipt. ', 15), order_id,
  case when is_rejected then 'rejected' else 'sent' end, case when is_rejected then 'No such user' end, at
from past.orders, lateral (select past.dice(n, 24) < greatest(0.005, 700.0 / past.size())) as mail (is_rejected)
where status = 'succeeded' and n > past.size() * 0.9;

insert into stripe_events (id, created_at)
select past.stripe_id('evt', n), at from past.orders where n > past.size() * 0.9;

update products set stock = 1000000, units_stocked = 1000000 + (
  select count(*) from past.orders where status <> 'failed' and products.id = any(product_ids)
) where stock is not null;

update discount_codes set uses = (select count(*) from past.orders where status <> 'failed' and discount > 0);
