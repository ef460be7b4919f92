ALTER TABLE "order_lines" DROP CONSTRAINT "order_lines_product_id_products_id_fk";
--> statement-breakpoint
ALTER TABLE "order_lines" ADD COLUMN "item" json;--> statement-breakpoint
CREATE INDEX "order_lines_of_items" ON "order_lines" USING btree ("product_id") WHERE "order_lines"."item" is not null;