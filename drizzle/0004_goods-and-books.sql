-- Takes every lock or none, so that neither this nor a running server ends in a deadlock.
DO $$
BEGIN
  SET LOCAL lock_timeout = '80ms';
  LOOP
    BEGIN
      LOCK TABLE "payments", "refunds", "disputes", "orders", "order_lines", "wallet_entries",
        "customers", "daily_totals";
      EXIT;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      PERFORM pg_sleep(0.05);
    END;
  END LOOP;
  SET LOCAL lock_timeout = 0;
END $$;
--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "is_challenged" boolean DEFAULT false NOT NULL;
--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "digest" text;
--> statement-breakpoint
CREATE TABLE "movements" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"order_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"source_id" text NOT NULL,
	"currency" text NOT NULL,
	"card" bigint NOT NULL,
	"credit" bigint NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "parcels" (
	"id" uuid PRIMARY KEY NOT NULL,
	"order_id" uuid NOT NULL,
	"lines" json NOT NULL,
	"carrier" text,
	"tracking_url" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"undone_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "wallet_balances" (
	"customer_id" uuid NOT NULL,
	"currency" text NOT NULL,
	"balance" bigint NOT NULL,
	CONSTRAINT "wallet_balances_customer_id_currency_pk" PRIMARY KEY("customer_id","currency")
);
--> statement-breakpoint
DROP INDEX "orders_to_ship";
--> statement-breakpoint
ALTER TABLE "daily_totals" ADD COLUMN "kind" text;
--> statement-breakpoint
ALTER TABLE "daily_totals" ADD COLUMN "movements" bigint DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "daily_totals" ADD COLUMN "card" bigint DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "daily_totals" ADD COLUMN "credit" bigint DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "refunds" ADD COLUMN "lines" json DEFAULT '[]'::json NOT NULL;
--> statement-breakpoint
ALTER TABLE "order_lines" ADD COLUMN "called_off" integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "order_lines" ADD COLUMN "shipped" integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "order_lines" ADD COLUMN "returned" integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "orders" ADD COLUMN "units_to_ship" integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
ALTER TABLE "orders" ADD COLUMN "is_canceled_by_shop" boolean DEFAULT false NOT NULL;
--> statement-breakpoint
ALTER TABLE "orders" ADD COLUMN "charged_back" bigint DEFAULT 0 NOT NULL;
--> statement-breakpoint
DROP FUNCTION count_sale CASCADE;
--> statement-breakpoint
-- A refund did not record when it failed, but its alarm did.
CREATE TEMPORARY TABLE old_refunds ON COMMIT DROP AS
SELECT r.id, r.payment_id, r.status, r.card_amount, r.credit_amount, r.restock, r.created_at, r.succeeded_at,
  o.id AS order_id, o.kind, o.total, o.currency, o.shipped_at,
  CASE WHEN r.status = 'failed' THEN greatest(a.created_at, r.succeeded_at + interval '1 microsecond') END AS failed_at
FROM refunds r JOIN payments p ON p.id = r.payment_id JOIN orders o ON o.id = p.order_id
LEFT JOIN alarms a ON a.kind = 'refund_failed' AND a.subject = r.id::text
WHERE r.status <> 'failed' OR r.succeeded_at IS NOT NULL;
--> statement-breakpoint
CREATE INDEX ON old_refunds (payment_id);
--> statement-breakpoint
ANALYZE old_refunds;
--> statement-breakpoint
CREATE TEMPORARY TABLE old_refund_lines (
  order_id uuid, position int, id uuid, product_id text, failed_at timestamptz,
  quantity int, amount bigint, called_off int, returned int, PRIMARY KEY (order_id, position, id)
) ON COMMIT DROP;
--> statement-breakpoint
-- A refund was for the units that it restocked, or for all that were left if it completed a full
-- refund. They were called off if it came before the shipping, and otherwise returned. What was left
-- depends on the refunds before it, and on which of them had failed by then, so they go in turn.
DO $$
DECLARE
  it record;
BEGIN
  FOR it IN
    SELECT r.id, r.created_at, r.failed_at, l.order_id, l.position, l.product_id, l.quantity AS ordered, l.total,
      CASE WHEN r.currency = 'isk' THEN 100 WHEN r.currency IN ('bhd', 'jod', 'kwd', 'omr', 'tnd') THEN 10 ELSE 1 END AS step,
      l.requires_shipping AND r.shipped_at IS NOT NULL AND (r.shipped_at < r.created_at OR is_full) AS is_return,
      CASE WHEN is_full THEN l.quantity ELSE (
        SELECT coalesce(sum((unit->>'quantity')::int), 0) FROM json_array_elements(r.restock) AS unit
        WHERE unit->>'productId' = l.product_id
      ) END AS wanted
    FROM old_refunds r JOIN order_lines l USING (order_id), LATERAL (
      SELECT sum(e.credit_amount + CASE WHEN e.failed_at < r.created_at THEN 0 ELSE e.card_amount END) >= r.total
      FROM old_refunds e WHERE e.payment_id = r.payment_id AND (e.created_at, e.id) <= (r.created_at, r.id)
    ) AS earlier (is_full)
    ORDER BY r.created_at, r.id
  LOOP
    INSERT INTO old_refund_lines
    SELECT it.order_id, it.position, it.id, it.product_id, it.failed_at, units,
      greatest(round(it.total::numeric * (refunded + units) / it.ordered / it.step) * it.step - repaid, 0),
      CASE WHEN it.is_return THEN 0 ELSE withdrawn END, CASE WHEN it.is_return THEN withdrawn ELSE 0 END
    FROM (
      SELECT coalesce(sum(quantity) FILTER (WHERE stands), 0), coalesce(sum(amount) FILTER (WHERE stands), 0),
        coalesce(sum(called_off + returned), 0)
      FROM old_refund_lines, coalesce(failed_at >= it.created_at, true) AS stands
      WHERE order_id = it.order_id AND position = it.position
    ) AS earlier (refunded, repaid, gone), LATERAL (
      SELECT least(it.wanted, it.ordered - refunded), least(it.wanted, it.ordered - gone)
    ) AS own (units, withdrawn)
    WHERE units > 0;
  END LOOP;
END $$;
--> statement-breakpoint
UPDATE refunds SET lines = made.lines FROM (
  SELECT id, json_agg(json_build_object('productId', product_id, 'quantity', quantity, 'amount', amount,
    'calledOff', called_off, 'returned', returned) ORDER BY position) AS lines
  FROM old_refund_lines GROUP BY id
) AS made WHERE made.id = refunds.id;
--> statement-breakpoint
UPDATE order_lines l SET called_off = sums.called_off, returned = sums.returned FROM (
  SELECT order_id, position, sum(called_off) AS called_off, sum(returned) AS returned
  FROM old_refund_lines GROUP BY 1, 2
) AS sums WHERE (sums.order_id, sums.position) = (l.order_id, l.position);
--> statement-breakpoint
-- An order was shipped whole, which makes one parcel.
UPDATE order_lines l SET shipped = l.quantity - l.called_off FROM orders o
WHERE o.id = l.order_id AND o.shipped_at IS NOT NULL AND l.requires_shipping;
--> statement-breakpoint
INSERT INTO parcels (id, order_id, lines, created_at)
SELECT gen_random_uuid(), o.id, coalesce(json_agg(
  json_build_object('productId', l.product_id, 'quantity', l.shipped) ORDER BY l.position
) FILTER (WHERE l.shipped > 0), '[]'), o.shipped_at
FROM orders o LEFT JOIN order_lines l ON l.order_id = o.id WHERE o.shipped_at IS NOT NULL GROUP BY o.id, o.shipped_at;
--> statement-breakpoint
UPDATE orders o SET units_to_ship = owed.sum FROM (
  SELECT order_id, sum(quantity - called_off - shipped) FROM order_lines WHERE requires_shipping GROUP BY 1
) AS owed WHERE owed.order_id = o.id AND owed.sum > 0;
--> statement-breakpoint
INSERT INTO movements (order_id, kind, source_id, currency, card, credit, created_at)
SELECT o.id, CASE o.kind WHEN 'top_up' THEN 'top_up' ELSE 'sale' END, p.id, p.currency, p.amount,
  CASE o.kind WHEN 'top_up' THEN p.amount ELSE -p.credit_amount END, coalesce(p.settled_at, p.created_at)
FROM payments p JOIN orders o ON o.id = p.order_id WHERE p.status = 'succeeded' ORDER BY 7;
--> statement-breakpoint
INSERT INTO movements (order_id, kind, source_id, currency, card, credit, created_at)
SELECT r.order_id, CASE r.kind WHEN 'top_up' THEN 'top_up_' ELSE '' END || step.kind, r.id, r.currency,
  step.card, step.credit, step.at
FROM old_refunds r LEFT JOIN wallet_entries taken ON taken.source_id = r.id AND taken.kind = 'top_up_refund',
LATERAL (VALUES
  ('refund', -r.card_amount, coalesce(taken.amount, r.credit_amount), r.succeeded_at),
  ('refund_failed', r.card_amount, -coalesce(taken.amount, 0), r.failed_at)
) AS step (kind, card, credit, at)
WHERE step.at IS NOT NULL;
--> statement-breakpoint
-- What a top-up's disputes took from its wallet is entered once, with the first of them.
INSERT INTO movements (order_id, kind, source_id, currency, card, credit, created_at)
SELECT o.id, CASE o.kind WHEN 'top_up' THEN 'top_up_chargeback' ELSE 'chargeback' END, d.id, o.currency, -d.amount,
  CASE WHEN row_number() OVER (PARTITION BY o.id ORDER BY d.created_at) = 1 THEN coalesce(taken.sum, 0) ELSE 0 END, d.created_at
FROM disputes d JOIN payments p ON p.id = d.payment_id JOIN orders o ON o.id = p.order_id LEFT JOIN (
  SELECT order_id, sum(amount) FROM wallet_entries WHERE kind LIKE 'chargeback%' GROUP BY 1
) AS taken ON taken.order_id = o.id
WHERE d.status NOT IN ('won', 'prevented') AND d.status NOT LIKE 'warning%';
--> statement-breakpoint
UPDATE orders o SET charged_back = -taken.sum FROM (
  SELECT order_id, sum(card) FROM movements WHERE kind LIKE '%chargeback' GROUP BY 1
) AS taken WHERE taken.order_id = o.id;
--> statement-breakpoint
CREATE TRIGGER movements_append_only BEFORE UPDATE OR DELETE ON movements
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
--> statement-breakpoint
DELETE FROM daily_totals WHERE currency IS NOT NULL;
--> statement-breakpoint
INSERT INTO daily_totals (day, currency, kind, movements, card, credit)
SELECT (created_at AT TIME ZONE 'UTC')::date, currency, kind, count(*), sum(card), sum(credit)
FROM movements GROUP BY 1, 2, 3;
--> statement-breakpoint
CREATE FUNCTION count_movement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO daily_totals (day, currency, kind, movements, card, credit)
  VALUES ((NEW.created_at AT TIME ZONE 'UTC')::date, NEW.currency, NEW.kind, 1, NEW.card, NEW.credit);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER movements_count AFTER INSERT ON movements FOR EACH ROW EXECUTE FUNCTION count_movement();
--> statement-breakpoint
INSERT INTO wallet_balances (customer_id, currency, balance)
SELECT customer_id, currency, sum(amount) FROM wallet_entries GROUP BY 1, 2;
--> statement-breakpoint
CREATE FUNCTION keep_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO wallet_balances (customer_id, currency, balance) VALUES (NEW.customer_id, NEW.currency, NEW.balance_after)
  ON CONFLICT (customer_id, currency) DO UPDATE SET balance = excluded.balance;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER wallet_entries_keep_balance AFTER INSERT ON wallet_entries
  FOR EACH ROW EXECUTE FUNCTION keep_balance();
--> statement-breakpoint
ALTER TABLE "daily_totals" DROP COLUMN "orders";
--> statement-breakpoint
ALTER TABLE "daily_totals" DROP COLUMN "sales";
--> statement-breakpoint
ALTER TABLE "daily_totals" DROP COLUMN "refunded";
--> statement-breakpoint
ALTER TABLE "orders" DROP COLUMN "shipped_at";
--> statement-breakpoint
ALTER TABLE "movements" ADD CONSTRAINT "movements_order_id_orders_id_fk" FOREIGN KEY ("order_id") REFERENCES "public"."orders"("id") ON DELETE no action ON UPDATE no action;
--> statement-breakpoint
ALTER TABLE "parcels" ADD CONSTRAINT "parcels_order_id_orders_id_fk" FOREIGN KEY ("order_id") REFERENCES "public"."orders"("id") ON DELETE no action ON UPDATE no action;
--> statement-breakpoint
ALTER TABLE "wallet_balances" ADD CONSTRAINT "wallet_balances_customer_id_customers_id_fk" FOREIGN KEY ("customer_id") REFERENCES "public"."customers"("id") ON DELETE no action ON UPDATE no action;
--> statement-breakpoint
CREATE INDEX "movements_by_age" ON "movements" USING btree ("created_at","id");
--> statement-breakpoint
CREATE INDEX "movements_by_order" ON "movements" USING btree ("order_id");
--> statement-breakpoint
CREATE INDEX "parcels_by_order" ON "parcels" USING btree ("order_id");
--> statement-breakpoint
CREATE INDEX "wallet_balances_held" ON "wallet_balances" USING btree ("currency","balance","customer_id") WHERE "wallet_balances"."balance" > 0;
--> statement-breakpoint
CREATE INDEX "orders_to_ship" ON "orders" USING btree ("created_at","id") WHERE "orders"."status" = 'paid' and "orders"."units_to_ship" > 0 and "orders"."charged_back" = 0;
--> statement-breakpoint
ALTER TABLE "order_lines" ADD CONSTRAINT "order_lines_units" CHECK ("order_lines"."called_off" between 0 and "order_lines"."quantity" - "order_lines"."shipped" and "order_lines"."returned" between 0 and "order_lines"."shipped");

--> statement-breakpoint
CREATE TABLE "recipient_terms" (
	"term" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"order_id" uuid NOT NULL
);
--> statement-breakpoint
-- In lower case, sorted, and each once.
CREATE FUNCTION name_words(name text) RETURNS text[] LANGUAGE sql IMMUTABLE
  RETURN tsvector_to_array(to_tsvector('simple', name));
--> statement-breakpoint
-- Pairs grow with the square of the words, so only the first 12 words have them.
CREATE FUNCTION name_terms(name text) RETURNS SETOF text LANGUAGE plpgsql IMMUTABLE STRICT ROWS 3 AS $$
DECLARE
  words text[] := name_words(name);
BEGIN
  FOR one IN 1..cardinality(words) LOOP
    RETURN NEXT words[one];
    FOR other IN one + 1..least(cardinality(words), 12) LOOP
      RETURN NEXT words[one] || ' ' || words[other];
    END LOOP;
  END LOOP;
END $$;
--> statement-breakpoint
INSERT INTO recipient_terms (term, created_at, order_id)
SELECT name_terms(address ->> 'name'), created_at, id FROM orders WHERE address IS NOT NULL;
--> statement-breakpoint
ALTER TABLE "recipient_terms" ADD CONSTRAINT "recipient_terms_term_created_at_order_id_pk" PRIMARY KEY("term","created_at","order_id");
--> statement-breakpoint
CREATE FUNCTION index_recipient() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO recipient_terms (term, created_at, order_id)
  SELECT name_terms(NEW.address ->> 'name'), NEW.created_at, NEW.id;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER orders_index_recipient AFTER INSERT ON orders
  FOR EACH ROW WHEN (NEW.address IS NOT NULL) EXECUTE FUNCTION index_recipient();
--> statement-breakpoint
-- Or the first queries would be planned for empty tables and columns, until autovacuum came by.
ANALYZE movements, parcels, wallet_balances, recipient_terms, orders, order_lines, daily_totals;
