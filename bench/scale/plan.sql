-- One row for each order of a shop's past. Both the shop's tables and Stripe's lists are made from it.
create schema past;

create function past.size() returns int language sql stable
  return current_setting('past.orders')::int;

-- From 0 to 1, and the same on every run.
create function past.dice(n int, salt int) returns float8 language sql immutable
  return (hashint4extended(n, salt) & 1073741823) / 1073741824::float8;

-- Scattered over its index like a random one, and made again from its number wherever it is needed.
create function past.id(kind text, n int) returns uuid language sql immutable
  return overlay(overlay(md5(kind || n::text) placing '4' from 13) placing '8' from 17)::uuid;

-- It ends in the row's number, by which the stand-in for Stripe finds its place in a list.
create function past.stripe_id(prefix text, n int) returns text language sql immutable
  return prefix || '_' || left(md5(prefix || n::text), 14) || 'past' || n::text;

create function past.email(buyer int) returns text language sql immutable
  return case when buyer <= 0 then 'regular@example.com' else
    ('{ada,amir,ana,ben,carla,chen,dara,david,elena,emma,farah,finn,grace,hana,ivan,james,jose,kai,
       lara,leo,li,maria,mark,maya,mei,mohamed,nina,noah,olga,omar,priya,rosa,sam,sara,tom,uma,
       victor,wei,yuki,zoe}'::text[])[1 + floor(past.dice(buyer, 1) * 40)::int]
    || '.' || chr(97 + floor(past.dice(buyer, 2) * 26)::int) || buyer::text || '@example.com' end;

-- One in 40 shares a first name. One in five is a Smith, and the other surnames are rare.
create function past.name(buyer int) returns text language sql immutable
  return initcap(substring(past.email(buyer) from '^[a-z]+') || ' ' || case when past.dice(buyer, 12) < 0.2
    then 'smith' else translate(left(md5(buyer::text), 9), '0123456789', 'ghiklmnoru') end);

create unlogged table past.orders as
with attempts as (
  -- Every 13th payment fails, and the next one pays for the same cart. They span 400 days.
  select n, case when n % 13 = 0 and n < past.size() then n + 1 else n end as purchase,
    now() - interval '1 hour' - interval '400 days' * (1 - n::float8 / past.size()) as at
  from generate_series(1, past.size()) as n
), choices as materialized (
  select *,
    case
      -- The regular has one order in 200, and at least 100. The first of them were a guest's (-1).
      when purchase % least(200, past.size() / 100) = 0 then -(purchase < past.size() / 10)::int
      -- Accounts come back, and guests do not.
      when past.dice(purchase, 3) < 0.35 then 1 + floor(past.dice(purchase, 4) * past.size() / 10)::int
      else past.size() + purchase
    end as buyer,
    floor(past.dice(purchase, 5) * (select count(*) from products))::int as first_product,
    case when past.dice(purchase, 6) < 0.4 then floor(past.dice(purchase, 7) * 5)::int end as second_product
  from attempts
), baskets as (
  select n, purchase, at, buyer, is_top_up,
    case when n <> purchase then 'failed'
      -- Five payments are stuck.
      when buyer > past.size() and n in (
        select n from choices where n > past.size() - 100 and buyer > past.size() and n = purchase limit 5
      ) then 'pending' else 'succeeded' end as status,
    case when not is_top_up then array_remove(array[a.id, b.id], null) end as product_ids,
    case when is_top_up then 5000 else a.price + coalesce(b.price, 0) end as subtotal,
    not is_top_up and past.dice(purchase, 9) < 0.1 as has_code,
    not is_top_up and a.requires_shipping as is_parcel,
    lag(is_top_up and n = purchase) over (partition by buyer order by n) as has_credit
  from choices
  join products a on a.position = first_product
  left join products b on b.position = second_product and second_product <> first_product,
  lateral (
    -- Enough for a full page of credit holders in any shop.
    select buyer between 0 and past.size()
      and past.dice(purchase, 8) < case buyer when 0 then 0.3 else greatest(0.1, 350.0 / past.size()) end
  ) as kind (is_top_up)
), priced as (
  select *, subtotal - discount + shipping as total, status = 'succeeded' and not is_top_up and credit = 0 as is_plain_sale
  from baskets, lateral (
    select has_code::int * subtotal / 10 as discount, is_parcel::int * 600 as shipping,
      case when has_credit and status = 'succeeded' and not is_top_up then 400 else 0 end as credit
  ) as terms
)
select n, purchase, at, buyer, status, is_top_up, product_ids, is_parcel, subtotal, discount, shipping,
  total, credit, total - credit as amount,
  case when is_plain_sale and past.dice(n, 10) < 0.04 then
    case when past.dice(n, 11) < 0.5 then total else 300 end else 0 end as refunded,
  -- Enough for a full page of open ones in any shop.
  is_plain_sale and past.dice(n, 10) > 1 - greatest(0.005, 90.0 / past.size()) as is_disputed,
  past.id('order', n) as order_id, past.id('payment', n) as payment_id,
  past.id('customer', buyer) as customer_id, past.id('key', n)::text as key,
  case when not is_top_up then past.id('cart', purchase) end as cart_id,
  past.stripe_id('pi', n) as intent_id, past.email(buyer) as email
from priced order by n;

create unique index on past.orders (n);
analyze past.orders;

-- Besides those who ordered, one guest for every five orders filled a cart and left.
create unlogged table past.buyers as
select buyer, at, buyer > past.size() as is_guest, past.id('customer', buyer) as customer_id,
  md5('user' || buyer::text) as user_id
from (
  select buyer, min(at) as at from past.orders group by buyer
  union all
  select 2 * past.size() + n, at from past.orders where n % 5 = 0
) as buyers order by at;

analyze past.buyers;

insert into installation (mode, created_at) select 'simulated', min(at) from past.orders;
