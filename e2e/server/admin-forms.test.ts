import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { count, exchangeRate, money, percent } from "@/app/admin/_form/typed";
import { CURRENCIES } from "@/lib/currencies";
import { amountStep, editableAmount } from "@/lib/money";
import { consoleForTest } from "../support/console";

test("numbers are read as they are typed, or refused with the reason", () => {
  for (const [parse, expected, ...typings] of [
    [percent, 8875, "8,875", "8.875 %", " %8.8750", "８．８７５％"],
    [percent, "at most 3 decimals", "8.8755"],
    [percent, "Enter a percentage", "", "-5", "1e1", "8,8,8"],
    [count, 1000, "1000", "1,000", "1.000", "1 000"],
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
