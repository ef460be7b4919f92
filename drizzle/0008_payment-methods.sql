CREATE TABLE "head_starts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"params" json NOT NULL,
	"intent" json,
	"client_hash" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"next_check_at" timestamp with time zone DEFAULT now() NOT NULL,
	"checks" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "stripe_customers" (
	"customer_id" uuid NOT NULL,
	"mode" text NOT NULL,
	"stripe_id" text NOT NULL,
	CONSTRAINT "stripe_customers_customer_id_mode_pk" PRIMARY KEY("customer_id","mode")
);
--> statement-breakpoint
ALTER TABLE "payments" DROP CONSTRAINT "payments_status";--> statement-breakpoint
ALTER TABLE "shop_settings" ADD COLUMN "payment_methods" json DEFAULT '["card"]'::json NOT NULL;--> statement-breakpoint
-- Every earlier charge was by card. As a default that needs no rewrite of the table.
ALTER TABLE "payments" ADD COLUMN "method" text DEFAULT 'card';--> statement-breakpoint
ALTER TABLE "payments" ALTER COLUMN "method" DROP DEFAULT;--> statement-breakpoint
UPDATE "payments" SET "method" = NULL WHERE "amount" = 0;--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "accepted_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "stripe_customers" ADD CONSTRAINT "stripe_customers_customer_id_customers_id_fk" FOREIGN KEY ("customer_id") REFERENCES "public"."customers"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "head_starts_due" ON "head_starts" USING btree ("next_check_at");--> statement-breakpoint
CREATE INDEX "head_starts_by_client" ON "head_starts" USING btree ("client_hash");--> statement-breakpoint
CREATE INDEX "debits_due" ON "payments" USING btree ("next_check_at") WHERE "payments"."status" = 'processing';--> statement-breakpoint
ALTER TABLE "payments" ADD CONSTRAINT "payments_status" CHECK ("payments"."status" in ('pending', 'processing', 'succeeded', 'failed'));