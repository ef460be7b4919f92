import { expect, test } from "vitest";
import { checkoutForTest } from "../support/fixtures";

const address = {
  country: "JP",
  name: "A Buyer",
  line1: "1 Test St",
  city: "Shibuya",
  postalCode: "1500002",
};

test("invisible characters in a pasted postal code do not reach the label", async () => {
  const { customer, input } = await checkoutForTest({ productId: "stoneware-mug" });
  const digestFor = async (postalCode) => {
    const choices = { cartId: input.cartId, address: { ...address, postalCode } };
    return (await customer.mutate("checkout.quote", choices)).data.digest;
  };
  expect(await digestFor("150\u200b0002")).toBe(await digestFor("1500002"));
});

test("invisible characters in a pasted code or email do not count", async () => {
  const { customer, input, pay } = await checkoutForTest();
  for (const discountCode of [
    "\u200bWELCOME10",
    "WEL\u00adCOME\u200d10\u2060",
    "\u202awelcome10\u202c",
  ]) {
    const quote = await customer.mutate("checkout.quote", { cartId: input.cartId, discountCode });
    expect(quote.data).toMatchObject({ discountCode: "WELCOME10", total: 1710 });
  }
  const { orderId } = (await pay({ email: "\u200b kunde@bücher.example\ufeff" })).data;
  expect((await customer.query("orders.get", { orderId })).data.email).toBe("kunde@bücher.example");
});

test("an order names a region that was typed as a number, and a name must be visible", async () => {
  const { customer, input, pay } = await checkoutForTest({ productId: "stoneware-mug" });
  const { total } = (await customer.mutate("checkout.quote", { cartId: input.cartId, address }))
    .data;
  const nameless = await pay({
    idempotencyKey: "first",
    expectedTotal: total,
    address: { ...address, name: "\u200b" },
  });
  expect(nameless.error.data.fieldErrors).toEqual({
    "address.name": "Enter the recipient's name.",
  });
  const { orderId } = (await pay({ expectedTotal: total, address: { ...address, region: "13" } }))
    .data;
  expect((await customer.query("orders.get", { orderId })).data.address.region).toBe("Tokyo");
});

test("invalid input is explained in plain words, under the labels that the form has", async () => {
  const { pay } = await checkoutForTest();
  for (const [changes, field, message] of [
    [
      { address: { ...address, name: "n".repeat(201) } },
      "address.name",
      "Full name: Use at most 200 characters.",
    ],
    [
      { address: { ...address, postalCode: 1 } },
      "address.postalCode",
      "Postal code: This must be text.",
    ],
    [{ address: {} }, "address.country", "Country: This is missing."],
    [{ discountCode: "c".repeat(61) }, "discountCode", "Discount code: Use at most 60 characters."],
    [{ shippingRateId: "express" }, "shippingRateId", "Shipping option: This is not valid."],
    [
      { expectedCurrency: "dollars" },
      "expectedCurrency",
      "expectedCurrency: Use exactly 3 characters.",
    ],
    [{ credit: -1 }, "credit", "credit: This must be at least 0."],
    [{ gift: true }, "input", "input: Leave out gift."],
  ] as const) {
    const { error } = await pay(changes);
    expect([error.message, Object.keys(error.data.fieldErrors)]).toEqual([message, [field]]);
  }
});

test("`cart.setItem` refuses what is not in stock only when it is asked to", async () => {
  const { customer } = await checkoutForTest();
  const set = (quantity, requireStock?) =>
    customer.mutate("cart.setItem", { productId: "numbered-print", quantity, requireStock });
  expect((await set(4, true)).error).toMatchObject({
    message: "We have only 3 left.",
    data: { reason: "out_of_stock" },
  });
  expect([(await set(3, true)).status, (await set(4)).status]).toEqual([200, 200]);
});
