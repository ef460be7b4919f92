import { getCountryByCode } from "postal-code-checker";
import { expect, test } from "vitest";
import {
  findAddressProblems,
  findRegionCode,
  isCountry,
  listCountries,
  needsPostalCode,
  regionName,
} from "./places";

test.each([
  ["DE", "01067"],
  ["DE", "D-10115"],
  ["DE", "de 10115"],
  ["NL", "1015 cj"],
  ["GB", "sw1a1aa"],
  ["CA", "k1a-0b1"],
  ["US", "941031234"],
  ["PL", "00950"],
  ["LV", "1073"],
  ["SV", "1101"],
  ["IN", "110 034"],
  ["BR", "40.301-110"],
  ["JP", "〒１５４ー００２３"],
  ["IR", "۱۱۹۳۶۱۲۳۴۵"],
  ["PY", "001209"],
  ["SJ", "9170"],
  ["HK", "000"],
  ["DE", ""],
])("%s accepts the postal code “%s”", (country, postalCode) => {
  expect(findAddressProblems({ country, postalCode })).toEqual({});
});

test.each([
  ["DE", "x", "26133"],
  ["DE", "1067", "26133"],
  ["DE", "-", "26133"],
  ["US", "941031", "95014"],
  ["GB", "SW1A", "EC1Y 8SY"],
  ["NL", "1015", "1234 AB"],
])("%s refuses the postal code “%s”, and shows an example", (country, postalCode, example) => {
  expect(findAddressProblems({ country, postalCode })).toEqual({
    "address.postalCode": `Enter a postal code of this country, such as ${example}.`,
  });
});

test("every example of every country is accepted, also in lower case without separators", () => {
  const refused = listCountries("en").flatMap(({ code: country }) =>
    (getCountryByCode(country)?.examplePostalCodes ?? [])
      .flatMap((example) => [example, example.toLowerCase().replace(/\W/g, "")])
      .filter((postalCode) => findAddressProblems({ country, postalCode })["address.postalCode"]),
  );
  expect(refused).toEqual([]);
});

test("a postal code is asked for only where the post needs one", () => {
  const countries = ["CW", "SX", "BQ", "HK", "IE", "XK", "DE", "SJ"];
  expect(countries.filter(isCountry)).toEqual(countries);
  expect(countries.filter(needsPostalCode)).toEqual(["DE", "SJ"]);
});

test.each([
  ["US", "Washington DC", "DC", "District of Columbia"],
  ["US", "washington, d.c.", "DC", "District of Columbia"],
  ["US", "Washington", "WA", "Washington"],
  ["US", "US-NY", "NY", "New York"],
  ["JP", "13", "13", "Tokyo"],
])("in %s, “%s” is %s", (country, typed, code, name) => {
  expect(findRegionCode(country, typed)).toBe(code);
  expect(regionName(country, code)).toBe(name);
});
