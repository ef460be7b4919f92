import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { count, exchangeRate, money, percent } from "@/app/admin/_form/parsers";
import { CURRENCIES } from "@/lib/currencies";
import { amountStep, editableAmount } from "@/lib/money";
import { consoleForTest } from "../support/console";

test("numbers are read as they are typed, or refused with the reason", () => {
  for (const [parse, expected, ...typings] of [
    [percent, 8875, "8,875", "8.875 %", " %8.8750", "８．８７５％", "8.875\u200b"],
    [percent, "at most 3 decimals", "8.8755"],
    [percent, "Enter a percentage", "", "-5", "1e1", "8,8,8"],
    [count, 1000, "1000", "1,000", "1.000", "1 000", "\u200e1000"],
    [count, "whole number", "1.5", "-1", "many"],
    [exchangeRate, 1.085, "1.0850", "1,0850"],
    [exchangeRate, "could be 1085 or a decimal", "1.085", "1,085"],
    [exchangeRate, "above zero", "0", "", "-1"],
    [money("usd"), 0, "0", "$0.00"],
  ]) {
    for (const typed of typings) {
      expect(parse(typed), typed).toEqual(
        typeof expected === "number"
          ? { value: expected }
          : { error: expect.stringContaining(expected) },
      );
    }
  }
});

test("a prefilled amount reads back in every currency", () => {
  for (const currency of CURRENCIES) {
    for (const value of [0, 1, 100, 125, 1250, 125_000].map((it) => it * amountStep(currency))) {
      expect(money(currency)(editableAmount(value, currency)), currency).toEqual({ value });
    }
  }
});

test("a resent edit succeeds only if it is what was saved, and is applied once", async () => {
  const { staff } = await consoleForTest();
  const shop = (await staff.query("shop.get")).data;
  const [product] = (await staff.query("manage.products")).data;
  const code = { code: " twice ", amount: null, useLimit: null, isArchived: false };
  for (const [name, edit, other] of [
    ["Product", { ...product, stock: 5, stockSeen: null }, { stock: 6 }],
    [
      "ShippingRate",
      { id: randomUUID(), name: "Post", country: null, price: 1, freeFrom: 9 },
      { price: 2 },
    ],
    ["TaxRate", { country: "us", region: "Texas", rate: 1, appliesToDownloads: true }, { rate: 2 }],
    ["DiscountCode", { ...code, rate: 1, expiresAt: "2040-01-01T00:00:00Z" }, { rate: 2 }],
    ["Shop", { ...shop, currency: "eur", exchangeRate: 2 }, { name: "Other" }],
  ]) {
    const save = async (more) =>
      (await staff.mutate(`manage.save${name}`, { version: 0, currency: "usd", ...edit, ...more }))
        .status;
    const isResend = true;
    expect(
      [await save(), await save({ isResend }), await save(), await save({ isResend, ...other })],
      name,
    ).toEqual([200, 200, 412, 412]);
  }
  const [after] = (await staff.query("manage.products")).data;
  // One edit, and one conversion.
  expect(after).toMatchObject({ price: product.price * 2, stock: 5, version: product.version + 2 });
});

test("a shop's field that is left out keeps its value, and null empties it", async () => {
  const { staff } = await consoleForTest();
  const readShop = async () => (await staff.query("shop.get")).data;
  const save = async (fields: object) =>
    staff.mutate("manage.saveShop", { version: (await readShop()).version, ...fields });
  const links = { termsUrl: "https://example.com/terms", contactUrl: "mailto:a@example.com" };
  await save({ ...links, pricesIncludeTax: true, currency: "eur", exchangeRate: 2 });
  const before = await readShop();
  expect(before).toMatchObject({ ...links, pricesIncludeTax: true, currency: "eur" });
  const prices = (await staff.query("manage.products")).data;

  await save({ name: "Tea House", contactUrl: null });

  const version = before.version + 1;
  expect(await readShop()).toEqual({ ...before, name: "Tea House", contactUrl: null, version });
  expect((await staff.query("manage.products")).data).toEqual(prices);
});

test("any one amount makes a change of currency need a rate", async () => {
  const { staff, backend } = await consoleForTest();
  const { sql } = backend;
  const { version } = (await staff.query("shop.get")).data;
  const change = () => staff.mutate("manage.saveShop", { version, currency: "eur" });
  async function clearAmounts() {
    await sql`update products set price = 0`;
    await sql`update shipping_rates set price = 0, free_from = null`;
    await sql`update discount_codes set amount = null, rate = 1000`;
  }
  for (const setAmount of [
    () => sql`update products set price = 100`,
    () => sql`update shipping_rates set price = 100`,
    () => sql`update shipping_rates set free_from = 100`,
    () => sql`update discount_codes set amount = 100, rate = null`,
  ]) {
    await clearAmounts();
    await setAmount();
    expect((await change()).error.data.reason).toBe("rate_needed");
  }
  await clearAmounts();
  expect((await change()).data.currency).toBe("eur");
});
