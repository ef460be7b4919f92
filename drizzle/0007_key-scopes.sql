ALTER TABLE "idempotency_keys" RENAME COLUMN "customer_id" TO "scope";--> statement-breakpoint
ALTER TABLE "idempotency_keys" RENAME CONSTRAINT "idempotency_keys_customer_id_key_pk" TO "idempotency_keys_scope_key_pk";--> statement-breakpoint
ALTER TABLE "idempotency_keys" ALTER COLUMN "scope" SET DATA TYPE text;
