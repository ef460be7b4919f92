import { allCountries } from "country-region-data";

/** Spain's list is of provinces. These contain some, so one place could be taxed in two ways. */
const OVERLAPPING = ["ES-AN", "ES-AR", "ES-CN"];

const REGIONS = new Map<string, { name: string; code: string }[]>(
  allCountries.map(([, country, regions]) => [
    country,
    regions
      .map(([name, code]) => ({ name, code: code && code !== "undefined" ? code : name }))
      .filter(({ code }) => !OVERLAPPING.includes(`${country}-${code}`)),
  ]),
);

/** Countries where an address has no postal code, or is commonly written without one. */
const WITHOUT_POSTAL_CODES =
  `AE AG AO AW BF BI BJ BO BS BW BZ CD CF CG CI CK CM DJ DM ER FJ GA GD GH GM
  GQ GY HK IE JM KI KM KN LC LY ML MO MR MW NR NU PA QA RW SB SC SL SR SS ST SY TD TG TK TL TO TV UG
  VU YE ZW`.split(/\s+/);

export const isCountry = (code: string) => REGIONS.has(code);
export const needsPostalCode = (country: string) => !WITHOUT_POSTAL_CODES.includes(country);
export const regionsOf = (country: string) => REGIONS.get(country) ?? [];

/** All countries, or only these, named and sorted for a locale. */
export function listCountries(locale: string, only: Iterable<string> = REGIONS.keys()) {
  const names = new Intl.DisplayNames(locale, { type: "region" });
  const { compare } = new Intl.Collator(locale);
  return [...only]
    .map((code) => ({ code, name: names.of(code) ?? code }))
    .sort((a, b) => compare(a.name, b.name));
}

const fold = (text: string) =>
  text
    .normalize("NFD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

/** By code or name, whatever the case, accents and punctuation: `ny`, `N.Y.` and `new york`. */
export function findRegionCode(country: string, typed: string): string | undefined {
  const wanted = fold(typed);
  // A region with two languages is listed as "Navarra/Nafarroa".
  return regionsOf(country).find(({ name, code }) =>
    [code, name, ...name.split("/")].map(fold).includes(wanted),
  )?.code;
}
