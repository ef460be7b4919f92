import { eq } from "drizzle-orm";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import { productPictures, products } from "./schema";

export const SHOP_CURRENCY = "usd";

export function pictureUrl(productId: string): string {
  return `/api/pictures/${encodeURIComponent(productId)}`;
}

export async function listProducts(db: Database) {
  const { id, name, description, price, stock, requiresShipping } = products;
  const rows = await db
    .select({ id, name, description, price, stock, requiresShipping })
    .from(products)
    .orderBy(products.position, id);
  return {
    products: rows.map((row) => ({
      ...row,
      currency: SHOP_CURRENCY,
      pictureUrl: pictureUrl(row.id),
    })),
  };
}

export async function requireProduct(db: Database, productId: string): Promise<void> {
  if ((await db.$count(products, eq(products.id, productId))) === 0) {
    throw new Refusal("NOT_FOUND", "That product is not in the catalog.", {
      reason: "unknown_product",
    });
  }
}

export async function findPicture(db: Database, productId: string) {
  const [picture] = await db
    .select()
    .from(productPictures)
    .where(eq(productPictures.productId, productId));
  return picture && { type: picture.contentType, bytes: Buffer.from(picture.base64, "base64") };
}
