import { z } from "zod";
import { CURRENCIES, RETIRED_CURRENCIES } from "@/lib/currencies";
import { MAX_PRICE } from "@/lib/money";
import { ALL_METHODS } from "@/lib/payment-methods";
import { WHOLE_RATE } from "@/lib/pricing";
import { saveDiscountCode } from "../../catalog/discount-codes";
import { regionsOf } from "../../catalog/places";
import { listAllProducts, saveProduct } from "../../catalog/products";
import { removeShippingRate, saveShippingRate } from "../../catalog/shipping-rates";
import { listRatesAndCodes, previewConversion, saveShop } from "../../catalog/shop";
import { removeTaxRate, saveTaxRate } from "../../catalog/tax-rates";
import { country, discountCode, line, link, paragraphs, productId } from "../inputs";
import { router, staffProcedure } from "../procedures";

const edit = z.object({ version: z.int().min(0).max(2e9), isResend: z.boolean().optional() });
const name = line(200).refine(Boolean, "Enter a name.");
const amount = z.int("Enter a price.").min(0, "A price cannot be negative.");
const price = amount.max(MAX_PRICE, "That price is more than Stripe can charge.");
const RATE_RULE = "Enter a rate from 0 to 100%.";
const rate = z.int(RATE_RULE).min(0, RATE_RULE).max(WHOLE_RATE, RATE_RULE);
const UNITS_RULE = "Enter a whole number from 0 to 100,000,000.";
const units = z.int(UNITS_RULE).min(0, UNITS_RULE).max(1e8, UNITS_RULE).nullable();
const currency = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (it) => CURRENCIES.includes(it) || RETIRED_CURRENCIES.includes(it),
    "Stripe has no such currency.",
  );
const EXCHANGE_RULE = "Enter a rate from 0.000001 to 1,000,000.";
const exchangeRate = z.number().min(1e-6, EXCHANGE_RULE).max(1e6, EXCHANGE_RULE);

const webLink = link(/^https?$/, "Enter a link that starts with https://.");

const shopFields = z.object({
  name,
  currency,
  exchangeRate,
  pricesIncludeTax: z.boolean(),
  paymentMethods: z
    .array(z.enum(ALL_METHODS, `Choose from ${ALL_METHODS.join(", ")}.`))
    .max(100)
    .transform((chosen) => ALL_METHODS.filter((it) => chosen.includes(it))),
  termsUrl: webLink,
  refundPolicyUrl: webLink,
  contactUrl: link(/^(https?|mailto)$/, "Enter a link that starts with https:// or mailto:."),
});

const save = staffProcedure.meta({ safeToRepeat: "It applies only to the version that it names." });
const remove = staffProcedure.meta({ safeToRepeat: "What is gone stays gone." });

/** What staff edit. Amounts come with the currency that they were typed in. */
export const manage = router({
  products: staffProcedure.query(({ ctx }) => listAllProducts(ctx.services.db)),

  saveProduct: save
    .input(
      edit
        .extend({
          ...{ id: productId, name, description: paragraphs(5000), price, currency },
          stock: units,
          stockSeen: units,
          requiresShipping: z.boolean(),
          downloadUrl: webLink,
          isArchived: z.boolean(),
        })
        .refine((it) => it.requiresShipping || it.downloadUrl, {
          path: ["downloadUrl"],
          error: "A product that is not shipped needs a download link.",
        }),
    )
    .mutation(({ ctx, input }) => saveProduct(ctx.services.db, input)),

  terms: staffProcedure.query(({ ctx }) => listRatesAndCodes(ctx.services.db)),

  regions: staffProcedure
    .input(z.object({ country }))
    .query(({ input }) => regionsOf(input.country)),

  saveShippingRate: save
    .input(
      edit.extend({
        id: z.uuid(),
        name,
        country: country.nullable(),
        price,
        // Never charged, so it may be above Stripe's limit.
        freeFrom: amount.nullable(),
        currency,
      }),
    )
    .mutation(({ ctx, input }) => saveShippingRate(ctx.services.db, input)),

  removeShippingRate: remove
    .input(z.object({ id: z.uuid() }))
    .mutation(({ ctx, input }) => removeShippingRate(ctx.services.db, input.id)),

  saveTaxRate: save
    .input(edit.extend({ country, region: line(200), rate, appliesToDownloads: z.boolean() }))
    .mutation(({ ctx, input }) => saveTaxRate(ctx.services.db, input)),

  removeTaxRate: remove
    .input(z.object({ country, region: line(200) }))
    .mutation(({ ctx, input }) => removeTaxRate(ctx.services.db, input)),

  saveDiscountCode: save
    .input(
      edit
        .extend({
          code: discountCode.refine(Boolean, "Enter a code."),
          rate: rate.nullable(),
          amount: price.nullable(),
          currency,
          useLimit: units,
          isArchived: z.boolean(),
          expiresAt: z.iso
            .datetime({ offset: true })
            .transform((it) => new Date(it))
            .refine(
              (it) => it.getUTCFullYear() >= 2000 && it.getUTCFullYear() < 9999,
              "Enter a date in this century or later.",
            )
            .nullable(),
        })
        .refine((it) => (it.rate === null) !== (it.amount === null), {
          path: ["amount"],
          error: "A code takes off either a percentage or an amount.",
        }),
    )
    .mutation(({ ctx, input }) => saveDiscountCode(ctx.services.db, input)),

  previewConversion: staffProcedure
    .input(z.object({ from: currency, to: currency, exchangeRate }))
    .query(({ ctx, input }) => previewConversion(ctx.services.db, input)),

  saveShop: save
    .input(edit.extend(shopFields.partial().shape))
    .mutation(({ ctx, input }) => saveShop(ctx.services.db, input)),
});
