import type { Database } from "../db/client";
import { SetupError } from "../settings";
import { demoProducts } from "./demo-products";
import { demoDiscountCodes, demoShippingRates, demoTaxRates } from "./demo-terms";
import { discountCodes, productPictures, products, shippingRates, taxRates } from "./schema";
import { readShop } from "./settings";

/** Leaves products that exist as they are, so that running it again refills no stock. */
export function loadDemoCatalog(db: Database): Promise<number> {
  return db.transaction(async (tx) => {
    if ((await readShop(tx)).currency !== "usd")
      throw new SetupError("The demo catalog is priced in USD.");
    const { count } = await tx
      .insert(products)
      .values(
        demoProducts.map((product, position) => ({
          ...product,
          position,
          unitsStocked: product.stock ?? 0,
          downloadUrl: product.requiresShipping ? null : `https://example.com/${product.id}.zip`,
        })),
      )
      .onConflictDoNothing();
    // Only with the first products, so that a rate which staff have removed stays removed.
    if (count === demoProducts.length) {
      await tx.insert(shippingRates).values(demoShippingRates).onConflictDoNothing();
      await tx.insert(taxRates).values(demoTaxRates).onConflictDoNothing();
      await tx.insert(discountCodes).values(demoDiscountCodes).onConflictDoNothing();
    }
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
