import { Refusal } from "../refusal";
import { listProducts } from "../shop/catalog";
import type { Context } from "./context";

/** As many as a shop can have, and more than a batch of pages holds. */
const MAX_PRODUCTS_PER_BATCH = 1_000;

/** By the request's headers, which the calls of one batch share. */
const batches = new WeakMap<Headers, { calls: number; list: ReturnType<typeof listProducts> }>();

/** A batch is answered as one string, so twenty copies of a large catalog would fill the heap. */
export async function listWholeCatalog({ services, requestHeaders }: Context) {
  const batch = batches.get(requestHeaders) ?? { calls: 0, list: listProducts(services.db) };
  batches.set(requestHeaders, batch);
  const copies = ++batch.calls;
  const list = await batch.list;
  if (copies === 1 || copies * list.products.length <= MAX_PRODUCTS_PER_BATCH) return list;
  throw new Refusal("TOO_MANY_REQUESTS", "This batch has listed the whole catalog already.", {
    reason: "batch_too_large",
    retryAfterSeconds: 1,
  });
}
