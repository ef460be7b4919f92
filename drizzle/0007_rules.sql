ALTER TABLE "jobs" ADD COLUMN "done_until" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "mails" ADD COLUMN "unanswered" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "disputes" ADD COLUMN "withdrawn" bigint;