ALTER TABLE "installation" ADD COLUMN "swept_database" text;--> statement-breakpoint
ALTER TABLE "installation" ADD COLUMN "swept_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "review_reason" text;