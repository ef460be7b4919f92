ALTER TABLE "payments" ADD COLUMN "is_challenged" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "digest" text;