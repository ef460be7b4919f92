import { expect, test } from "vitest";
import { formatMoney } from "@/lib/money";
import { priceOrder } from "@/lib/pricing";
import { describeChanges } from "./changes";

const money = (amount: number, currency: string) => formatMoney(amount, currency, "en-US");

const USUAL = {
  price: 2800,
  quantity: 1,
  shipping: 600,
  tax: 10_000,
  currency: "usd",
  choices: {},
};

function show(differences: Partial<typeof USUAL>) {
  const { price, quantity, shipping, tax, currency, choices } = { ...USUAL, ...differences };
  const line = { productId: "mug", name: "Mug", stock: null, requiresShipping: true };
  const priced = priceOrder([{ ...line, unitPrice: price, quantity }], {
    currency,
    pricesIncludeTax: false,
    shipping: { price: shipping, freeFrom: null },
    tax: { rate: tax, appliesToDownloads: false },
  });
  return { choices, quote: { ...priced, currency, shippingRate: { id: "post" } } };
}

const express = { shipping: 1800, choices: { shippingRateId: "express" } };
const texas = { tax: 0, choices: { address: { region: "TX" } } };

test.each([
  ["the customer's own choices", [express, {}, texas], undefined],
  [
    "a price, after later choices",
    [{ price: 3900 }, { price: 3900, ...express }],
    ["Mug went from $28.00 to $39.00."],
  ],
  ["a price that goes back", [{ price: 3900 }, {}], ["Mug went from $39.00 to $28.00."]],
  ["shipping", [{ shipping: 800 }], ["Shipping went from $6.00 to $8.00."]],
  ["shipping that is no longer chosen", [{ shipping: 800 }, express], undefined],
  ["tax alone", [{ tax: 20_000 }], ["Tax went from $3.40 to $6.80."]],
  [
    "the currency",
    [{ currency: "eur" }],
    ["Mug went from $28.00 to €28.00.", "Shipping went from $6.00 to €6.00."],
  ],
  [
    "a quantity",
    [{ quantity: 2 }],
    ["The quantity of Mug went from 1 to 2.", "The subtotal went from $28.00 to $56.00."],
  ],
  [
    "a quantity and then its price",
    [{ quantity: 2 }, { quantity: 2, price: 3000 }],
    [
      "The quantity of Mug went from 1 to 2.",
      "The subtotal went from $28.00 to $60.00.",
      "Mug went from $28.00 to $30.00.",
    ],
  ],
])("what is said of %s", (_name, later, sentences) => {
  expect(describeChanges([{}, ...later].map(show), money)?.sentences).toEqual(sentences);
});
