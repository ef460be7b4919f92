import { z } from "zod";
import { withoutInvisible } from "@/lib/invisible";
import { MAX_QUANTITY } from "@/lib/protocol";
import type { Customer } from "../auth/customers";
import { email } from "../auth/email";
import { normalizeCode } from "../catalog/discount-codes";
import { isCountry, withRegionName } from "../catalog/places";
import { PRODUCT_ID } from "../catalog/products";
import { idempotencyKeySchema } from "../idempotency/key";
import type { HeldKey } from "../payments/keys";
import type { Means } from "../stripe/intent";

export { email };

export const productId = z.string().regex(PRODUCT_ID, "This is not a product's id.");

const PAGE_RULE = "The page must be a whole number from 1 to 10,000.";
export const page = z.int(PAGE_RULE).min(1, PAGE_RULE).max(10_000, PAGE_RULE);

const QUANTITY_RULE = `The quantity must be a whole number from 1 to ${MAX_QUANTITY}.`;
export const quantity = z.int(QUANTITY_RULE).min(1, QUANTITY_RULE).max(MAX_QUANTITY, QUANTITY_RULE);

export const confirmationToken = z
  .string()
  .regex(/^[\w-]{1,255}$/, "This is not the id of a ConfirmationToken.");

export const savedMethodId = z
  .string()
  .regex(/^[\w-]{1,255}$/, "This is not the id of a saved method.");

/** What a payment is made with, where an account can use a saved method. */
export const means = {
  confirmationToken: confirmationToken.optional(),
  savedMethodId: savedMethodId
    .optional()
    .describe("An account's, in place of `confirmationToken`."),
  savesMethod: z
    .boolean()
    .optional()
    .describe(
      "The account has agreed to keep the token's method. The token needs `setup_future_usage` `off_session`.",
    ),
};

export const hasOneMeans = z.refine<Means>(
  (it) => !it.savedMethodId || !(it.confirmationToken || it.savesMethod),
  {
    path: ["savedMethodId"],
    error: "A saved method goes without confirmationToken and savesMethod.",
  },
);

export const expectedCurrency = z.string().length(3).toLowerCase().optional();

const AMOUNT_RULE =
  "The amount must be a whole number above zero, in the currency's smallest unit.";
export const amount = z.int(AMOUNT_RULE).min(1, AMOUNT_RULE);

/** It becomes a link, so it must not name another site, as `//example.com` would. */
export const pagePath = z
  .string()
  .regex(/^\/(?!\/)[!$-;=@-[\]-~]{0,500}$/, "The page must be a path on this site, with no query.");

/** What `sellItem` needs, and `<ItemPayment>` sends. Extend it with what names your item. */
export const itemPayment = z.object({
  email,
  expectedTotal: amount,
  expectedCurrency,
  confirmationToken,
  page: pagePath.optional(),
});

/** PostgreSQL can store neither a NUL nor half of a surrogate pair. */
const text = (max: number, forbidden: RegExp) =>
  z
    .string()
    // Some scripts need invisible characters between letters, but on their own they are no text.
    .overwrite((it) => (withoutInvisible(it).trim() ? it : ""))
    .trim()
    .max(max, `Use at most ${max} characters.`)
    .refine(
      (it) => it.isWellFormed() && !forbidden.test(it),
      "Remove the invisible control characters.",
    );

/** One line in any script. With no line breaks, it cannot forge another line of a mail or a label. */
export const line = (max: number) => text(max, /[\p{Cc}\u2028\u2029]/u);
export const paragraphs = (max: number) => text(max, /[^\P{Cc}\t\r\n]/u);

/** No scheme that runs code gets through. */
export const link = (protocol: RegExp, error: string) =>
  line(2000).pipe(z.url({ protocol, error })).nullable();

export const country = z.string().trim().toUpperCase().refine(isCountry, "Choose a country.");
export const discountCode = line(60).transform(normalizeCode);

const addressPart = line(200).optional();

/** What bears on a cart's price. */
export const choices = {
  address: z
    .strictObject({
      country,
      region: addressPart,
      name: addressPart,
      line1: addressPart,
      line2: addressPart,
      city: addressPart,
      postalCode: line(20).overwrite(withoutInvisible).optional(),
    })
    .overwrite(withRegionName)
    .optional(),
  shippingRateId: z.uuid().optional(),
  discountCode: discountCode.optional(),
};

/**
 * Names an earlier request by its key, and does not claim it. Over REST it stays in the body: a
 * client that gives every POST a fresh `Idempotency-Key` would otherwise ask about the wrong one.
 */
export const earlierKey = z.object({ idempotencyKey: idempotencyKeySchema });

export function held({ ids }: Customer, { idempotencyKey }: z.infer<typeof earlierKey>): HeldKey {
  return { customerIds: ids, key: idempotencyKey };
}
