import { createHash } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import { PRODUCT_ID } from "./products";
import { productPictures, products } from "./schema";

const PLACEHOLDER = Buffer.from(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 60"><path fill="#e4e2dc" d="M0 0h80v60H0z"/><path fill="none" stroke="#8d9490" stroke-linejoin="round" d="M31 23h18v14H31zm0 12 6-6 5 5 3-3 4 4"/></svg>`,
);

const unknownProduct = () =>
  new Refusal("NOT_FOUND", "There is no such product.", { reason: "unknown_product" });

/** Archived or not, since old orders show its picture too. */
export async function requireAnyProduct(db: Database, id: string): Promise<void> {
  if (!PRODUCT_ID.test(id)) throw unknownProduct();
  if ((await db.$count(products, eq(products.id, id))) === 0) throw unknownProduct();
}

export async function servePicture(db: Database, request: Request, id: string): Promise<Response> {
  if (!PRODUCT_ID.test(id)) throw unknownProduct();
  const [stored] = await db.select().from(productPictures).where(eq(productPictures.productId, id));
  if (!stored) await requireAnyProduct(db, id);
  const bytes = stored ? Buffer.from(stored.base64, "base64") : PLACEHOLDER;
  const headers = {
    "Content-Type": stored?.contentType ?? "image/svg+xml",
    // Cached, but revalidated at each use, so that a new picture shows at once.
    "Cache-Control": "public, no-cache",
    ETag: `"${createHash("sha256").update(bytes).digest("base64url")}"`,
    // An SVG that is opened directly could otherwise run scripts as the shop.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
  };
  // The header can be a list, and a proxy that compresses puts `W/` before the tag.
  return request.headers.get("if-none-match")?.includes(headers.ETag)
    ? new Response(null, { status: 304, headers })
    : new Response(bytes, { headers });
}
