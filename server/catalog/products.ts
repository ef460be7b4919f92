import { and, eq, ne, sql, sum } from "drizzle-orm";
import type { Database } from "../db/client";
import { onlyRow, prepared } from "../db/sql";
import { orderLines, orders } from "../orders/schema";
import { preconditionFailed, Refusal } from "../refusal";
import { checkPrices, checkVersion, isSavedAs, type Resendable } from "./edits";
import { products, shopSettings } from "./schema";
import { availableStock } from "./stock";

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
  const rows = await prepared(
    page ? onSale.limit(PAGE_SIZE + 1).offset((page - 1) * PAGE_SIZE) : onSale,
  );
  const nextPage = page && rows.length > PAGE_SIZE ? page + 1 : null;
  const listed = nextPage ? rows.slice(0, PAGE_SIZE) : rows;
  return { products: listed.map((row) => ({ ...row, pictureUrl: pictureUrl(row.id) })), nextPage };
}

/** With `units`, that many must be in stock too. */
export async function requireProduct(db: Database, productId: string, units = 0): Promise<void> {
  const [product] = await prepared(
    db
      .select({ stock: availableStock })
      .from(products)
      .where(and(eq(products.id, productId), isOnSale)),
  );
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

const MAX_PRODUCTS = 1_000;

type Product = typeof products.$inferSelect;

export interface ProductEdit extends Omit<Product, "unitsStocked" | "position">, Resendable {
  currency: string;
  /** The stock that the form showed. Units that were sold since stay sold. */
  stockSeen: number | null;
}

export async function listAllProducts(db: Database) {
  const rows = await db
    .select()
    .from(products)
    .orderBy(products.isArchived, products.position, products.id);
  return rows.map((row) => ({ ...row, pictureUrl: pictureUrl(row.id) }));
}

export function saveProduct(
  db: Database,
  { currency, stockSeen, isResend, ...edit }: ProductEdit,
): Promise<Product> {
  return db.transaction(async (tx) => {
    await checkPrices(tx, currency, { price: edit.price });
    const isThis = eq(products.id, edit.id);
    const [current] = await tx.select().from(products).where(isThis).for("no key update");
    // Past buyers keep their download when a product becomes one that is shipped.
    edit.downloadUrl ??= current?.downloadUrl ?? null;
    if (isResend && current && isSavedAs(current, edit)) return current;
    checkVersion(current, edit.version);
    const values = {
      ...edit,
      ...(await stockAfter(tx, current, edit.stock, stockSeen)),
      version: edit.version + 1,
    };
    if (current) return onlyRow(await tx.update(products).set(values).where(isThis).returning());

    const position = await tx.$count(products);
    if (position >= MAX_PRODUCTS)
      throw preconditionFailed("catalog_full", `A shop has up to ${MAX_PRODUCTS} products.`);
    const { count } = await tx
      .insert(products)
      .values({ ...values, position })
      .onConflictDoNothing();
    if (count === 0) checkVersion(values, 0);
    return { ...values, position };
  });
}

async function stockAfter(
  tx: Database,
  current: Product | undefined,
  typed: number | null,
  seen: number | null,
) {
  if (typed === null) return { stock: null, unitsStocked: 0 };
  if (!current) return { stock: typed, unitsStocked: typed };
  if (current.stock === null) {
    return { stock: typed, unitsStocked: typed + (await countHeld(tx, current.id)) };
  }
  const stock = Math.max(current.stock + typed - (seen ?? current.stock), 0);
  return { stock, unitsStocked: current.unitsStocked + stock - current.stock };
}

/** Units that orders took when the product's stock was last limited, and may still return. */
async function countHeld(tx: Database, productId: string): Promise<number> {
  const rows = await tx
    .select({ units: sum(sql`${orderLines.quantity} - ${orderLines.restocked}`) })
    .from(orderLines)
    .innerJoin(orders, eq(orders.id, orderLines.orderId))
    .where(
      and(
        eq(orderLines.productId, productId),
        sql`${orderLines.tookStock}`,
        ne(orders.status, "canceled"),
      ),
    );
  return Number(onlyRow(rows).units ?? 0);
}
