import { desc, getTableColumns, isNotNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { RETIRED_CURRENCIES } from "@/lib/currencies";
import { amountStep, MAX_PRICE, stripeDecimals } from "@/lib/money";
import { offeredMethods, rulesOf } from "@/lib/payment-methods";
import type { Database } from "../db/client";
import { onlyRow, prepared } from "../db/sql";
import { fieldRefusal } from "../refusal";
import { isExpired } from "./discount-codes";
import { checkVersion, hasPrices, isSavedAs, type Resendable } from "./edits";
import { regionName } from "./places";
import { discountCodes, products, shippingRates, shopSettings, taxRates } from "./schema";

export type Shop = typeof shopSettings.$inferSelect;

export const selectShop = (db: Database) => db.select().from(shopSettings);

export async function readShop(db: Database): Promise<Shop> {
  return onlyRow(await prepared(selectShop(db)));
}

/** A field that is left out keeps its value. */
type ShopEdit = Partial<Omit<Shop, "singleton">> &
  Resendable & {
    version: number;
    /** What one unit of the old currency is in the new one. Needed if there are prices to convert. */
    exchangeRate?: number;
  };

export function saveShop(
  db: Database,
  { exchangeRate, isResend, ...edit }: ShopEdit,
): Promise<Shop> {
  return db.transaction(async (tx) => {
    const current = onlyRow(await tx.select().from(shopSettings).for("no key update"));
    if (isResend && isSavedAs(current, edit)) return current;
    checkVersion(current, edit.version);
    const { currency = current.currency, paymentMethods = current.paymentMethods } = edit;
    checkMethods(paymentMethods, currency);
    if (currency !== current.currency && RETIRED_CURRENCIES.includes(currency)) {
      throw fieldRefusal("currency_retired", { currency: "Stripe no longer takes this currency." });
    }
    if (currency !== current.currency && (await hasPrices(tx))) {
      // Left as they were, $19.00 would become ¥1,900 or KWD 1.900 without anyone deciding so.
      if (!exchangeRate)
        throw fieldRefusal("rate_needed", {
          exchangeRate: "Enter a rate at which to convert the prices.",
        });
      await convertPrices(tx, current.currency, currency, exchangeRate);
    }
    return onlyRow(
      await tx
        .update(shopSettings)
        .set({ ...edit, version: edit.version + 1 })
        .returning(),
    );
  });
}

/** A list that leaves customers no way to pay would close the shop without anyone deciding so. */
function checkMethods(enabled: string[], currency: string): void {
  const refuse = (paymentMethods: string) => fieldRefusal("methods_unusable", { paymentMethods });
  for (const { name, needs } of enabled.map(rulesOf)) {
    if (needs && !enabled.includes(needs))
      throw refuse(`${name} needs ${rulesOf(needs).name} too.`);
  }
  if (offeredMethods(enabled, { amount: 1, currency }).length === 0) {
    throw refuse(`Choose a way to pay that takes ${currency.toUpperCase()}.`);
  }
}

function converter(from: string, to: string, exchangeRate: number) {
  const step = amountStep(to);
  const shift = stripeDecimals(to) - stripeDecimals(from);
  return (price: PgColumn | SQL): SQL<number> => {
    const steps = sql`round(${price} * ${exchangeRate}::numeric * 10::numeric ^ ${shift} / ${step})`;
    // What had a price does not become free.
    return sql`case when ${price} > 0 then greatest(${steps}, 1) * ${step} else ${price} end`;
  };
}

/** What a change of currency would make of a price of 100, by the same arithmetic. */
export async function previewConversion(
  db: Database,
  { from, to, exchangeRate }: { from: string; to: string; exchangeRate: number },
) {
  const before = 100 * 10 ** stripeDecimals(from);
  const after = converter(from, to, exchangeRate)(sql`${before}::bigint`).mapWith(Number);
  return { before, ...onlyRow(await db.select({ after }).from(shopSettings)) };
}

/** Orders and store credit keep their own currency. */
async function convertPrices(
  tx: Database,
  from: string,
  to: string,
  exchangeRate: number,
): Promise<void> {
  const convert = converter(from, to, exchangeRate);
  for (const price of [products.price, shippingRates.price, discountCodes.amount]) {
    if ((await tx.$count(price.table, sql`${convert(price)} > ${MAX_PRICE}`)) === 0) continue;
    throw fieldRefusal("price_too_large", {
      exchangeRate: "At that rate a price would be more than Stripe can charge.",
    });
  }
  // A form that is open still has the old numbers, and must not be able to save them.
  const version = sql`version + 1`;
  // In the order in which payments lock them.
  await tx
    .update(discountCodes)
    .set({ amount: convert(discountCodes.amount), version })
    .where(isNotNull(discountCodes.amount));
  await tx
    .select({ id: products.id })
    .from(products)
    .orderBy(sql`${products.id} collate "C"`)
    .for("no key update");
  await tx.update(products).set({ price: convert(products.price), version });
  await tx.update(shippingRates).set({
    price: convert(shippingRates.price),
    freeFrom: convert(shippingRates.freeFrom),
    version,
  });
}

export async function listRatesAndCodes(db: Database) {
  const [shipping, taxes, codes] = await Promise.all([
    db.select().from(shippingRates).orderBy(shippingRates.country, shippingRates.price),
    db.select().from(taxRates).orderBy(taxRates.country, taxRates.region),
    db
      .select({ ...getTableColumns(discountCodes), isExpired })
      .from(discountCodes)
      .orderBy(discountCodes.isArchived, desc(discountCodes.createdAt)),
  ]);
  return {
    shippingRates: shipping,
    taxRates: taxes.map((it) => ({ ...it, regionName: regionName(it.country, it.region) })),
    discountCodes: codes.map(({ createdAt: _, expiresAt, ...code }) => ({
      ...code,
      expiresAt: expiresAt?.toISOString() ?? null,
      isUsedUp: code.useLimit !== null && code.uses >= code.useLimit,
    })),
    hasPrices: await hasPrices(db),
  };
}
