import type { Database } from "../db/client";
import { demoProducts } from "./demo-products";
import { productPictures, products } from "./schema";

/** Leaves products that exist as they are, so that running it again refills no stock. */
export function loadDemoCatalog(db: Database): Promise<number> {
  return db.transaction(async (tx) => {
    const { count } = await tx
      .insert(products)
      .values(
        demoProducts.map((product, position) => ({
          ...product,
          position,
          unitsStocked: product.stock ?? 0,
        })),
      )
      .onConflictDoNothing();
    await tx
      .insert(productPictures)
      .values(
        demoProducts.map(({ id, pictureSvg }) => ({
          productId: id,
          contentType: "image/svg+xml",
          base64: Buffer.from(pictureSvg).toString("base64"),
        })),
      )
      .onConflictDoNothing();
    return count;
  });
}

export async function loadDemoCatalogIfEmpty(db: Database): Promise<void> {
  if ((await db.$count(products)) === 0) await loadDemoCatalog(db);
}
