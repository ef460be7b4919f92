import { expect, test } from "vitest";
import { parseCard } from "./test-card";

const typed = { number: "4242424242424242", expiry: "04/34", cvc: "123" };
const card = { number: "4242424242424242", exp_month: "4", exp_year: "2034", cvc: "123" };

test.each([
  ["number", " 4242 4242 4242 4242 "],
  ["number", "4242-4242-4242-4242"],
  ["number", "４２４２４２４２４２４２４２４２"],
  ["expiry", "4/34"],
  ["expiry", "04 / 2034"],
  ["expiry", "0434"],
  ["expiry", "04-34"],
  ["cvc", "123 "],
])("the %s can be typed as '%s'", (field, text) => {
  expect(parseCard({ ...typed, [field]: text })).toEqual({ card });
});

test.each([
  ["number", "4242"],
  ["number", "4242 4242 4242 424x"],
  ["expiry", "13/34"],
  ["expiry", ""],
  ["cvc", "12"],
])("the %s '%s' is refused", (field, text) => {
  expect(parseCard({ ...typed, [field]: text }).field).toBe(field);
});
