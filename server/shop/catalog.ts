import { and, eq } from "drizzle-orm";
import type { Database } from "../db/client";
import { preconditionFailed, Refusal } from "../refusal";
import { productPictures, products, shopSettings } from "./schema";
import { availableStock } from "./stale-holds";

export const PRODUCT_ID = /^[\w.-]{1,100}$/;

/** Fills rows of two or of three. */
const PAGE_SIZE = 48;

const isOnSale = eq(products.isArchived, false);

export function pictureUrl(productId: string): string {
  return `/api/pictures/${encodeURIComponent(productId)}`;
}

/** Pages count from 1. With none, it lists every product on sale. */
export async function listProducts(db: Database, page?: number | null) {
  const { id, name, description, price, requiresShipping } = products;
  const onSale = db
    .select({
      id,
      name,
      description,
      price,
      currency: shopSettings.currency,
      stock: availableStock,
      requiresShipping,
    })
    .from(products)
    .crossJoin(shopSettings)
    .where(isOnSale)
    .orderBy(products.position, id);
  // One more than a page, to learn whether there is another.
  const rows = await (page ? onSale.limit(PAGE_SIZE + 1).offset((page - 1) * PAGE_SIZE) : onSale);
  const nextPage = page && rows.length > PAGE_SIZE ? page + 1 : null;
  const listed = nextPage ? rows.slice(0, PAGE_SIZE) : rows;
  return { products: listed.map((row) => ({ ...row, pictureUrl: pictureUrl(row.id) })), nextPage };
}

/** With `units`, that many must be in stock too. */
export async function requireProduct(db: Database, productId: string, units = 0): Promise<void> {
  const [product] = await db
    .select({ stock: availableStock })
    .from(products)
    .where(and(eq(products.id, productId), isOnSale));
  if (!product) {
    throw new Refusal("NOT_FOUND", "That product is not in the catalog.", {
      reason: "unknown_product",
    });
  }
  const { stock } = product;
  if (stock !== null && stock < units) {
    const message = stock > 0 ? `We have only ${stock} left.` : "The last one has just gone.";
    throw preconditionFailed("out_of_stock", message);
  }
}

export async function findPicture(db: Database, productId: string) {
  const [picture] = await db
    .select()
    .from(productPictures)
    .where(eq(productPictures.productId, productId));
  return picture && { type: picture.contentType, bytes: Buffer.from(picture.base64, "base64") };
}
