/** A cart of downloads needs at most `country` and `region`, for tax. */
export interface Address {
  /** ISO 3166-1, such as `DE`. */
  country: string;
  region?: string;
  name?: string;
  line1?: string;
  line2?: string;
  city?: string;
  postalCode?: string;
}

/** The lines of a label, without the empty ones. */
export function addressLines(address: Address, locale = "en-US"): string[] {
  const { name, line1, line2, city, region, postalCode, country } = address;
  const countryName = new Intl.DisplayNames(locale, { type: "region" }).of(country);
  const town = [city, region, postalCode].filter(Boolean).join(" ");
  return [name, line1, line2, town, countryName].filter((line): line is string => Boolean(line));
}
