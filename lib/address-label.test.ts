import { expect, test } from "vitest";
import { addressLines } from "./address-label";

test.each([
  ["DE", "Dresden", "Sachsen", "01067", "01067 Dresden / Germany"],
  ["US", "Albany", "NY", "12207", "Albany, NY 12207 / United States"],
  ["GB", "London", undefined, "sw1a 1aa", "London / SW1A 1AA / United Kingdom"],
  ["CH", "Bern", undefined, "CH-3011", "CH-3011 Bern / Switzerland"],
  ["JP", "Shibuya", "Tokyo", "150-0002", "Shibuya, Tokyo / 150-0002 / Japan"],
  ["GH", "Kumasi", "Ashanti", "AK-039", "Kumasi Ashanti AK-039 / Ghana"],
  ["CW", "Willemstad", undefined, undefined, "Willemstad / Curaçao"],
])("a label for %s follows its post's layout", (country, city, region, postalCode, end) => {
  const address = { country, name: "A Buyer", line1: "1 Test St", city, region, postalCode };
  expect(addressLines(address).join(" / ")).toBe(`A Buyer / 1 Test St / ${end}`);
});

test("an address that is only for tax shows its region and country", () => {
  expect(addressLines({ country: "US", region: "Oregon" })).toEqual(["Oregon", "United States"]);
  expect(addressLines({ country: "DE" })).toEqual(["Germany"]);
});
