// Amounts are integers in Stripe's unit for the currency. `Intl` disagrees with Stripe about
// that unit (ISK, HUF, IDR and others), so it is only ever used for display.

const NO_DECIMALS = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf".split(" ");
const THREE_DECIMALS = "bhd jod kwd omr tnd".split(" ");

const MINIMUM_CHARGES: Record<string, number> = { gbp: 30, huf: 17_500 };
const USUAL_MINIMUM_CHARGE = 50;
const MAXIMUM_CHARGE = 99_999_999;

function stripeDecimals(currency: string): number {
  if (NO_DECIMALS.includes(currency)) return 0;
  return THREE_DECIMALS.includes(currency) ? 3 : 2;
}

/** The smallest and largest amounts that Stripe will charge to a card. */
export function chargeLimits(currency: string): { min: number; max: number } {
  return { min: MINIMUM_CHARGES[currency] ?? USUAL_MINIMUM_CHARGE, max: MAXIMUM_CHARGE };
}

export function formatMoney(amount: number, currency: string, locale = "en-US"): string {
  const decimals = stripeDecimals(currency);
  const units = amount / 10 ** decimals;
  return units.toLocaleString(locale, {
    style: "currency",
    currency,
    // Left to itself, `Intl` rounds away fractions that Stripe charges, as in HUF.
    minimumFractionDigits: Number.isInteger(units) ? undefined : decimals,
  });
}
