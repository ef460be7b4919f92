import { expect, test } from "vitest";
import { formatMoney } from "./money";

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
