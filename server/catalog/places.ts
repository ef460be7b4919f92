import { allCountries } from "country-region-data";
import type { Address } from "@/lib/address";
import { findPostalCodeProblem } from "./postal-codes";

export { needsPostalCode } from "./postal-codes";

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

// The list has these as regions of Norway, but they have a country code and lie outside its VAT area.
REGIONS.set("SJ", [
  { name: "Svalbard", code: "21" },
  { name: "Jan Mayen", code: "22" },
]);

/** What people call a region, where that is neither its listed name nor its code. */
const OTHER_NAMES: Record<string, string[]> = {
  "US-DC": ["Washington DC"],
  "US-VI": ["US Virgin Islands"],
  "CA-NL": ["Newfoundland", "Labrador"],
};

export const isCountry = (code: string) => REGIONS.has(code);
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
    [code, `${country}-${code}`, name, ...name.split("/")]
      .concat(OTHER_NAMES[`${country}-${code}`] ?? [])
      .map(fold)
      .includes(wanted),
  )?.code;
}

/** "Tokyo" for Japan's `13`. A code that is not listed is returned as it is. */
export const regionName = (country: string, code: string) =>
  regionsOf(country).find((region) => region.code === code)?.name ?? code;

/** Many codes are numbers, which mean nothing on a label. Others, such as `NY`, are left as typed. */
export function withRegionName<Given extends Address>(address: Given): Given {
  const { country, region = "" } = address;
  const code = /\d/.test(region) && findRegionCode(country, region);
  return code ? { ...address, region: regionName(country, code) } : address;
}

/** By field. Only the parts that were given are judged: `findGaps` asks for the missing ones. */
export function findAddressProblems(address: Address): Record<string, string> {
  const problem = address.postalCode && findPostalCodeProblem(address.country, address.postalCode);
  return problem ? { "address.postalCode": problem } : {};
}
