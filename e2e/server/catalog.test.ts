import { expect, test } from "vitest";
import { backendForTest } from "../support/fixtures";

async function setUp(onSale) {
  const backend = await backendForTest();
  await backend.sql`update products set is_archived = true`;
  // Equal positions, so that only the id keeps a product from moving between pages.
  await backend.sql`insert into products (id, name, price, position)
    select 'item-' || n, 'Item', 100, n % 3 from generate_series(1, ${onSale}::int) as n`;
  const customer = backend.customer();
  return (input) => customer.query("catalog.list", input);
}

test.each([
  [0, [0]],
  [48, [48]],
  [49, [48, 1]],
  [100, [48, 48, 4]],
])("the pages of %i products add up to the whole list", async (onSale, sizes) => {
  const list = await setUp(onSale);
  const pages = [];
  for (let page = 1; page; ) {
    const { products, nextPage } = (await list({ page })).data;
    pages.push(products);
    page = nextPage;
  }
  expect(pages.map((it) => it.length)).toEqual(sizes);
  expect((await list()).data).toEqual({ products: pages.flat(), nextPage: null });
  expect((await list({ page: sizes.length + 1 })).data).toEqual({ products: [], nextPage: null });
});

test("a page that is not a small whole number is refused", async () => {
  const list = await setUp(1);
  for (const page of [0, -1, 1.5, "two", 1e15]) {
    const { status, error } = await list({ page });
    expect([status, error.message]).toEqual([400, expect.stringContaining("whole number from 1")]);
  }
});
