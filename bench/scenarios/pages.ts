import assert from "node:assert/strict";
import { signUp } from "@/e2e/support/accounts";
import { type Customer, createCustomer } from "@/e2e/support/customer";
import { type Shop, startShop } from "@/e2e/support/shop";
import { MAX_CART_LINES } from "@/server/cart/cart";
import { interleave, ratio, timed, type Variant, warmUp } from "../measure";
import { fillCart, prepareCheckout, timePayment, timeRequest } from "../purchase";
import type { Figure, Scenario } from "../scenario";

const SMALL = { name: "small", addedProducts: 1, lines: 1, orders: 1 };
/** Nearly the largest catalog that the console allows, a full cart, and a full page of orders. */
const LARGE = { name: "large", addedProducts: 990, lines: MAX_CART_LINES, orders: 50 };
const LINES_PER_PAST_ORDER = 3;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 31;

/** The server's time for each storefront page, and a browser's from Pay to the receipt. */
export const pages: Scenario = {
  name: "pages",
  async run(postgresUrl) {
    const small = await startShop({ postgresUrl });
    const large = await startShop({ postgresUrl });
    try {
      return await measurePages(small, large);
    } finally {
      await Promise.all([small.close(), large.close()]);
    }
  },
};

async function measurePages(small: Shop, large: Shop): Promise<Figure[]> {
  const stranger = createCustomer(small.url);
  const variants = {
    // With no cookie this goes through Next and tRPC, and never reaches the database.
    noOp: () => timeRequest(() => stranger.query("account.get")),
    ...(await variantsFor(small, SMALL)),
    ...(await variantsFor(large, LARGE)),
  };
  await warmUp(WARM_UP_ROUNDS, variants);
  const { noOp, ...others } = await interleave<string>(ROUNDS, variants);
  assert(noOp);
  return Object.entries(others).map(([name, ms]) => ratio(`${name} / no-op`, ms, noOp));
}

async function variantsFor(shop: Shop, size: typeof SMALL): Promise<Record<string, Variant>> {
  const productIds = (await addDownloads(shop, size.addedProducts)).slice(0, size.lines);
  const customer = createCustomer(shop.url);
  await signUp(customer);
  for (let left = size.orders; left > 0; left--) {
    // The last is the one whose receipt is measured.
    const bought = left > 1 ? productIds.slice(0, LINES_PER_PAST_ORDER) : productIds;
    await timePayment(shop, await prepareCheckout(shop, bought, customer));
  }
  await fillCart(customer, productIds);
  const [{ id: orderId }] = (await customer.query("orders.list")).data.orders;

  const page = (path: string, text: string) => () => timePage(shop.url + path, customer, text);
  return {
    [`catalog.list, ${size.name}`]: () => timeRequest(() => customer.query("catalog.list")),
    [`catalog.list of one page, ${size.name}`]: () =>
      timeRequest(() => customer.query("catalog.list", { page: 1 })),
    [`Page /, ${size.name}`]: page("/", "Add to cart"),
    [`Page /cart, ${size.name}`]: page("/cart", "Subtotal"),
    [`Page /checkout, ${size.name}`]: page("/checkout", "Card number"),
    [`Page /orders, ${size.name}`]: page("/orders", orderId),
    [`Page /orders/[id], ${size.name}`]: page(`/orders/${orderId}`, "Thank you for your order"),
    [`Page /wallet, ${size.name}`]: page("/wallet", "Card number"),
    [`Page /account, ${size.name}`]: page("/account", "Sign out"),
  };
}

async function addDownloads({ sql }: Shop, count: number): Promise<string[]> {
  const rows = await sql`
    insert into products (id, name, description, price, download_url, position)
    select 'guide-' || n, 'Guide ' || n, repeat('A line about it. ', 5), 100 + n,
      'https://example.com/' || n, n
    from generate_series(1, ${count}::int) as n
    returning id`;
  return rows.map((row) => row.id);
}

/** To the last byte. An error or a redirect is quick, so the page must show the text given. */
async function timePage(url: string, customer: Customer, text: string): Promise<number> {
  const init = { headers: { cookie: customer.cookie() }, redirect: "error" } as const;
  const { result: html, ms } = await timed(async () => (await fetch(url, init)).text());
  assert(html.includes(text), `${url} does not show "${text}"`);
  return ms;
}
