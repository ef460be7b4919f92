import { z } from "zod";
import { getCart } from "../../cart/cart";
import { ensureCartItems, removeCartItem, setCartItem } from "../../cart/edits";
import { mergeCarts } from "../../cart/merge";
import { listProducts, requireProduct } from "../../catalog/products";
import { listDestinations } from "../../catalog/shipping-rates";
import { readShop } from "../../catalog/shop";
import { getOrder } from "../../orders/orders";
import { preconditionFailed, Refusal } from "../../refusal";
import type { Context } from "../context";
import { page, productId, quantity } from "../inputs";
import {
  accountOutput,
  cartOutput,
  catalogOutput,
  countriesOutput,
  editedCartOutput,
  shopOutput,
} from "../outputs/shop";
import { customerProcedure, publicProcedure, router } from "../procedures";

export const account = router({
  get: publicProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/account",
        summary: "The account, or null for a guest or a stranger",
      },
    })
    .output(accountOutput)
    .query(async ({ ctx }) => {
      const customer = await ctx.visitor.findCustomer();
      return customer?.email ? { email: customer.email, isStaff: customer.isStaff } : null;
    }),

  /** For `ACCOUNT_HEADER`, since a guest has no email. Null for a stranger. */
  customerId: publicProcedure.query(
    async ({ ctx }) => (await ctx.visitor.findCustomer())?.id ?? null,
  ),

  /**
   * Comes before a visitor's first keyed call. If that call started the guest itself, each of its
   * duplicates would get another guest, and with it an unused key.
   */
  startGuest: publicProcedure
    .meta({ safeToRepeat: "A caller with a session keeps it, and a spare guest owns nothing." })
    .mutation(async ({ ctx }) => ({ customerId: (await ctx.visitor.ensureCustomer()).id })),
});

export const shop = router({
  get: publicProcedure
    .meta({
      openapi: { method: "GET", path: "/shop", summary: "The shop's settings", protect: false },
    })
    .output(shopOutput)
    .query(async ({ ctx }) => ({ ...(await readShop(ctx.services.db)), locale: ctx.locale })),

  countries: publicProcedure
    .meta({
      openapi: { method: "GET", path: "/countries", summary: "Every country", protect: false },
    })
    .output(countriesOutput)
    .query(({ ctx }) => listDestinations(ctx.services.db, ctx.locale)),
});

export const catalog = router({
  list: publicProcedure
    .meta({ openapi: { method: "GET", path: "/products", summary: "The catalog", protect: false } })
    .input(z.object({ page: page.nullish() }).nullish())
    .output(catalogOutput)
    .query(({ ctx, input }) =>
      input?.page ? listProducts(ctx.services.db, input.page) : listWholeCatalog(ctx),
    ),
});

export const cart = router({
  get: publicProcedure
    .meta({ openapi: { method: "GET", path: "/cart", summary: "The cart" } })
    .output(cartOutput)
    .query(async ({ ctx }) => {
      const customer = await ctx.visitor.findCustomer();
      if (customer) await mergeCarts(ctx.services.db, customer);
      return getCart(ctx.services.db, customer);
    }),

  setItem: publicProcedure
    .meta({
      safeToRepeat: "It sets a quantity, and never adds to one.",
      openapi: {
        method: "PUT",
        path: "/cart/items/{productId}",
        summary: "Set a product's quantity. With no credentials, this starts a guest with a cookie",
        errorResponses: [404, 412, 429],
      },
    })
    .input(
      z.object({
        productId,
        quantity,
        requireStock: z
          .boolean()
          .optional()
          .describe("Refuse a quantity that is not in stock now. It holds none."),
      }),
    )
    .output(editedCartOutput)
    .mutation(async ({ ctx, input }) => {
      // The session is read meanwhile, but no guest is started for an unknown product.
      await Promise.all([
        requireProduct(ctx.services.db, input.productId, input.requireStock ? input.quantity : 0),
        ctx.visitor.findCustomer(),
      ]);
      return setCartItem(ctx.services.db, await ctx.visitor.ensureCustomer(), input);
    }),

  reorder: publicProcedure
    .meta({ safeToRepeat: "It raises each quantity to the order's, and never adds to one." })
    .input(z.object({ orderId: z.uuid(), token: z.uuid().optional() }))
    .output(editedCartOutput)
    .mutation(async ({ ctx, input }) => {
      const { db } = ctx.services;
      const order = await getOrder(db, await ctx.visitor.findCustomer(), input);
      const lines = order.lines.filter((line) => line.page === undefined);
      if (lines.length === 0)
        throw preconditionFailed("no_products", "That order has no products.");
      return ensureCartItems(db, await ctx.visitor.ensureCustomer(), lines);
    }),

  removeItem: customerProcedure
    .meta({
      safeToRepeat: "A line that is gone stays gone.",
      openapi: {
        method: "DELETE",
        path: "/cart/items/{productId}",
        summary: "Remove a product",
        errorResponses: [412],
      },
    })
    .input(z.object({ productId }))
    .output(editedCartOutput)
    .mutation(({ ctx, input }) => removeCartItem(ctx.services.db, ctx.customer, input.productId)),
});

/** As many as a shop can have, and more than a batch of pages holds. */
const MAX_PRODUCTS_PER_BATCH = 1_000;

/** By the request's headers, which the calls of one batch share. */
const batches = new WeakMap<Headers, { calls: number; list: ReturnType<typeof listProducts> }>();

/** A batch is answered as one string, so twenty copies of a large catalog would fill the heap. */
async function listWholeCatalog({ services, requestHeaders }: Context) {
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
