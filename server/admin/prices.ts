import { gt, or } from "drizzle-orm";
import { amountStep, formatMoney } from "@/lib/money";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { fieldRefusal, preconditionFailed } from "../refusal";
import { discountCodes, products, shippingRates, shopSettings } from "../shop/schema";

/** Whether a change of currency has anything to convert. Zero is zero at any rate. */
export async function hasPrices(db: Database): Promise<boolean> {
  const counts = await Promise.all([
    db.$count(products, gt(products.price, 0)),
    db.$count(shippingRates, or(gt(shippingRates.price, 0), gt(shippingRates.freeFrom, 0))),
    db.$count(discountCodes, gt(discountCodes.amount, 0)),
  ]);
  return counts.some(Boolean);
}

/**
 * Checks amounts that staff typed in `currency`, and keeps the shop's currency from changing until
 * they are committed.
 */
export async function checkPrices(
  tx: Database,
  currency: string,
  prices: Record<string, number | null>,
) {
  const shop = onlyRow(await tx.select().from(shopSettings).for("share"));
  if (shop.currency !== currency) {
    throw preconditionFailed(
      "currency_changed",
      `The shop now sells in ${shop.currency.toUpperCase()}. Reload.`,
    );
  }
  const step = amountStep(currency);
  for (const [field, price] of Object.entries(prices)) {
    if (price === null || price % step === 0) continue;
    throw fieldRefusal("uneven_amount", {
      [field]: `Stripe needs a multiple of ${formatMoney(step, currency)}.`,
    });
  }
}
