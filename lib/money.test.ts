import fc from "fast-check";
import { expect, test } from "vitest";
import { creditToUse, formatMoney } from "./money";
import { parseMoney } from "./parse-money";

test.each([
  [1900, "usd", "$19.00"],
  [1905, "usd", "$19.05"],
  [1900, "jpy", "¥1,900"],
  [1250, "kwd", "KWD 1.250"],
  [190_000, "isk", "ISK 1,900"],
  [190_050, "huf", "HUF 1,900.50"],
])("%i %s is shown as %s", (amount, currency, shown) => {
  expect(formatMoney(amount, currency).replace(/\s/g, " ")).toBe(shown);
});

test.each([
  ...["12.50", "12,50", " 12.5 ", "$12.50", "12,50 USD", "１２．５０", "012.5"].map((typed) => [
    typed,
    1250,
  ]),
  ...["1250", "1,250.00", "1.250,00", "1 250", "1\u00a0250,0", "1'250", "1250."].map((typed) => [
    typed,
    125_000,
  ]),
  ["1,250,000", 125_000_000],
  [".5", 50],
  ["19.99", 1999],
  ["\u200e$19.99\u200b", 1999],
])("%j is %i cents", (typed, amount) => {
  expect(parseMoney(typed, "usd")).toEqual({ amount });
});

test.each([
  ["1,250", "“1,250” could be 1250 or a decimal"],
  ["1.250", "“1.250” could be 1250 or a decimal"],
  ["0.125", "at most 2 decimals"],
  ["1250.125", "at most 2 decimals"],
  ["0,00", "more than zero"],
  ["9".repeat(20), "too large"],
  ...["", ".", "-5", "1e3", "€5", "12 50", "1,25,0", "1.250.00", "five"].map((typed) => [
    typed,
    "Enter an amount",
  ]),
])("%j is refused: %s", (typed, cause) => {
  expect(parseMoney(typed, "usd").error).toContain(cause);
});

test("an amount as it is shown reads back as itself", () => {
  const isSame = (amount) => parseMoney(formatMoney(amount, "usd"), "usd").amount === amount;
  fc.assert(fc.property(fc.integer({ min: 1, max: 99_999_999 }), isSame), { seed: 1 });
});

test("credit leaves the card nothing, or enough to be charged", () => {
  const amounts = fc.integer({ min: 50, max: 300 });
  const property = fc.property(fc.nat(300), amounts, (balance, total) => {
    const credit = creditToUse(balance, total, "usd");
    expect(credit).toBeLessThanOrEqual(balance);
    expect(credit === total || total - credit >= 50).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
