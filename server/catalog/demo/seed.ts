import { ALL_METHODS } from "@/lib/payment-methods";
import type { Database } from "../../db/client";
import { SetupError } from "../../runtime/settings";
import {
  discountCodes,
  productPictures,
  products,
  shippingRates,
  shopSettings,
  taxRates,
} from "../schema";
import { readShop } from "../shop";
import { demoProducts } from "./products";

// Examples in US cents, and no advice on tax. None touches a cart of downloads.

const id = (number: number) => `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;

const demoShippingRates: (typeof shippingRates.$inferInsert)[] = [
  { id: id(1), country: "US", name: "Standard", price: 600, freeFrom: 7500 },
  { id: id(2), country: "US", name: "Express", price: 1800 },
  { id: id(3), country: null, name: "International", price: 1400, freeFrom: 15_000 },
];

const demoTaxRates: (typeof taxRates.$inferInsert)[] = [
  { country: "US", region: "CA", rate: 7250, appliesToDownloads: false },
  { country: "US", region: "NY", rate: 8875, appliesToDownloads: false },
  { country: "DE", region: "", rate: 19_000, appliesToDownloads: false },
];

const demoDiscountCodes: (typeof discountCodes.$inferInsert)[] = [
  { code: "WELCOME10", rate: 10_000 },
];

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

/** The simulator takes every method. At Stripe, a merchant must first activate each. */
export async function loadDemoCatalogIfEmpty(db: Database, { isSimulated = false } = {}) {
  if ((await db.$count(products)) > 0) return;
  await loadDemoCatalog(db);
  if (isSimulated) await db.update(shopSettings).set({ paymentMethods: ALL_METHODS });
}
