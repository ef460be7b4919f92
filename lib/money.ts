// Amounts are integers in Stripe's unit for the currency. `Intl` disagrees with Stripe about
// that unit (ISK, HUF, IDR and others), so it is only ever used for display.

const NO_DECIMALS = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf".split(" ");
const THREE_DECIMALS = "bhd jod kwd omr tnd".split(" ");

const MINIMUM_CHARGES: Record<string, number> = {
  ...{ aed: 200, czk: 1_500, dkk: 250, gbp: 30, hkd: 400, huf: 17_500, mxn: 1_000 },
  ...{ myr: 200, nok: 300, pln: 200, ron: 200, sek: 300, thb: 1_000 },
};
const USUAL_MINIMUM_CHARGE = 50;
/** Stripe's twelve digits for a card. Some networks allow fewer, and then refuse the payment. */
export const MAX_PRICE = 999_999_999_999;

export function stripeDecimals(currency: string): number {
  if (NO_DECIMALS.includes(currency)) return 0;
  return THREE_DECIMALS.includes(currency) ? 3 : 2;
}

/** Stripe takes only multiples of this: whole krónur in ISK, and hundredths of a dinar. */
export function amountStep(currency: string): number {
  if (currency === "isk") return 100;
  return THREE_DECIMALS.includes(currency) ? 10 : 1;
}

/** What Stripe will charge to a card. An account that settles in another currency may need more. */
export function chargeLimits(currency: string): { min: number; max: number } {
  const step = amountStep(currency);
  return {
    min: Math.max(MINIMUM_CHARGES[currency] ?? USUAL_MINIMUM_CHARGE, step),
    max: MAX_PRICE - (MAX_PRICE % step),
  };
}

const formats = new Map<string, Intl.NumberFormat>();

export function formatMoney(amount: number, currency: string, locale = "en-US"): string {
  const decimals = stripeDecimals(currency);
  const units = amount / 10 ** decimals;
  // Left to itself, `Intl` rounds away fractions that Stripe charges, as in HUF.
  const minimumFractionDigits = Number.isInteger(units) ? undefined : decimals;
  // Making a format takes far longer than using one.
  const name = `${locale} ${currency} ${minimumFractionDigits}`;
  const format =
    formats.get(name) ??
    new Intl.NumberFormat(locale, { style: "currency", currency, minimumFractionDigits });
  // The locale is whatever a request asked for.
  if (formats.size > 500) formats.clear();
  formats.set(name, format);
  return format.format(units);
}

/** In major units with no symbol or grouping, as in `1250.00`: for a spreadsheet. */
export function plainAmount(amount: number, currency: string): string {
  const decimals = stripeDecimals(currency);
  return (amount / 10 ** decimals).toFixed(decimals);
}

/** For a field. `parseMoney` would refuse `1.250`, and Stripe has no use for that third decimal. */
export function editableAmount(amount: number, currency: string): string {
  return plainAmount(amount, currency).replace(/(\.\d\d)0$/, "$1");
}

/** As much credit as can be used, while leaving the card either nothing or enough to be charged. */
export function creditToUse(balance: number, total: number, currency: string): number {
  if (balance >= total) return total;
  return Math.max(Math.min(balance, total - chargeLimits(currency).min), 0);
}
