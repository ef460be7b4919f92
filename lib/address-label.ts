import { formatAddress } from "localized-address-format";
import type { Address } from "./address";

/** The lines of a label, in the order that the country's post asks for. */
export function addressLines(address: Address, locale = "en-US"): string[] {
  const { name, line1, line2, city, region, country } = address;
  const layout = layoutOf(country);
  // Where the layout writes `CH-` itself, one that was typed would double it.
  const hasPrefix = /[A-Z]{2}[- ]?<code>/.test(layout);
  const postalCode = address.postalCode?.toUpperCase().replace(hasPrefix ? /^[A-Z]+[- ]*/ : "", "");
  // A layout can lack a place for the town, as Japan's does, or for a postal code. Neither may be
  // lost. A region is left out only where the postal code does its work.
  const [hasCity, hasRegion, hasCode] = ["<city>", "<region>", "<code>"].map((it) =>
    layout.includes(it),
  );
  const town = [city, !hasRegion && !hasCode && region, !hasCode && postalCode]
    .filter(isText)
    .join(" ");
  // As one text: after several lines, the library would start the next with the layout's comma.
  const street = [line1, line2, !hasCity && town].filter(isText).join("\n");
  const lines = formatAddress(
    {
      ...{ postalCountry: country, name, administrativeArea: region, postalCode },
      ...{ locality: town, addressLines: street ? [street] : [] },
    },
    "latin",
  ).flatMap((line) => line.split("\n"));
  return [...lines, new Intl.DisplayNames(locale, { type: "region" }).of(country)].filter(isText);
}

const isText = (part: string | false | undefined): part is string => Boolean(part);

/** A country's layout, with a placeholder for each part that it has a place for. */
function layoutOf(postalCountry: string): string {
  const parts = { locality: "<city>", administrativeArea: "<region>", postalCode: "<code>" };
  return formatAddress({ postalCountry, ...parts }, "latin").join("\n");
}
