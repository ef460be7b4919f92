import fc from "fast-check";
import { expect, test } from "vitest";
import { amountStep } from "./money";
import { priceOrder, refundForUnits } from "./pricing";

const sum = (values) => values.reduce((total, value) => total + value, 0);

const orders = fc.constantFrom("usd", "jpy", "kwd", "isk", "huf").chain((currency) => {
  const step = amountStep(currency);
  const money = fc
    .oneof(fc.nat(30), fc.nat(Math.floor(99_999_999 / step)))
    .map((steps) => steps * step);
  const rate = fc.integer({ min: 0, max: 100_000 });
  const maybe = (value) => fc.option(value, { nil: undefined });
  const line = fc.record({
    unitPrice: money,
    quantity: fc.integer({ min: 1, max: 999 }),
    requiresShipping: fc.boolean(),
  });
  const terms = fc.record({
    currency: fc.constant(currency),
    pricesIncludeTax: fc.boolean(),
    discount: maybe(fc.oneof(fc.record({ rate }), fc.record({ amount: money }))),
    shipping: maybe(fc.record({ price: money, freeFrom: fc.option(money) })),
    tax: maybe(fc.record({ rate, appliesToDownloads: fc.boolean() })),
  });
  return fc.record({ lines: fc.array(line, { maxLength: 12 }), terms, step: fc.constant(step) });
});

const forAllOrders = (check) =>
  fc.assert(
    fc.property(orders, fc.infiniteStream(fc.integer({ min: 1, max: 400 })), (order, counts) => {
      check(priceOrder(order.lines, order.terms), order, counts);
    }),
    { seed: 1, numRuns: 1_000 },
  );

test("lines, discount, shipping and tax always sum to the total", () => {
  forAllOrders(({ lines, discount, shipping, tax, isTaxIncluded, total }) => {
    const goods = sum(lines.map((it) => it.unitPrice * it.quantity));
    expect(goods - discount + shipping + (isTaxIncluded ? 0 : tax)).toBe(total);
    expect(sum(lines.map((it) => it.discount))).toBe(discount);
    const taxOnShipping = tax - sum(lines.map((it) => it.tax));
    expect(sum(lines.map((it) => it.total)) + shipping + (isTaxIncluded ? 0 : taxOnShipping)).toBe(
      total,
    );
    expect(taxOnShipping >= 0 && taxOnShipping <= shipping).toBe(true);
  });
});

test("every part is an amount that Stripe can charge, and none is negative", () => {
  forAllOrders(({ lines, discount, shipping, tax, total }, { step }) => {
    const parts = [
      discount,
      shipping,
      tax,
      total,
      ...lines.flatMap((it) => [it.discount, it.tax, it.total]),
    ];
    expect(parts.filter((it) => !Number.isSafeInteger(it) || it < 0 || it % step !== 0)).toEqual(
      [],
    );
  });
});

test("partial refunds never exceed the total, and all of a line's add up to what it cost", () => {
  forAllOrders(({ lines, total }, { terms, step }, counts) => {
    let refunded = 0;
    for (const line of lines) {
      const refunds = [];
      for (let earlierUnits = 0; earlierUnits < line.quantity + 2; ) {
        const units = counts.next().value;
        const earlier = { refundedUnits: earlierUnits, refundedAmount: sum(refunds) };
        refunds.push(refundForUnits({ ...line, ...earlier }, units, terms.currency));
        earlierUnits += units;
      }
      expect(refunds.filter((it) => it < 0 || it % step !== 0)).toEqual([]);
      expect(sum(refunds)).toBe(line.total);
      refunded += sum(refunds);
    }
    expect(refunded).toBeLessThanOrEqual(total);
  });
});

const mugs = { unitPrice: 2800, quantity: 3, requiresShipping: true };
const book = { unitPrice: 1900, quantity: 1, requiresShipping: false };
const shipping = { price: 600, freeFrom: 10_000 };
const tax = { rate: 19_000, appliesToDownloads: true };

test.each([
  ["tax is added to goods and shipping", [mugs], { shipping, tax }, { tax: 1710, total: 10_710 }],
  [
    "included tax changes no price",
    [mugs],
    { shipping, tax, pricesIncludeTax: true },
    { tax: 1437, total: 9000 },
  ],
  [
    "downloads can be exempt",
    [mugs, book],
    { tax: { ...tax, appliesToDownloads: false } },
    { tax: 1596 },
  ],
  ["downloads are not shipped", [book], { shipping }, { shipping: 0, total: 1900 }],
  ["shipping is free from the threshold", [mugs, book], { shipping }, { shipping: 0 }],
  [
    "the threshold counts after the discount",
    [mugs, book],
    { shipping, discount: { rate: 10_000 } },
    { shipping: 600, total: 9870 },
  ],
  [
    "a fixed discount stops at the goods",
    [mugs],
    { shipping, discount: { amount: 99_999 } },
    { discount: 8400, total: 600 },
  ],
  ["ISK rounds to whole krónur", [book], { currency: "isk", tax }, { tax: 400, total: 2300 }],
  ["KWD rounds to a hundredth", [book], { currency: "kwd", tax }, { tax: 360, total: 2260 }],
])("%s", (_, lines, terms, expected) => {
  expect(priceOrder(lines, { currency: "usd", pricesIncludeTax: false, ...terms })).toMatchObject(
    expected,
  );
});
