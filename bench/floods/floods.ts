import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { password, signUp, uniqueEmail } from "@/e2e/support/accounts";
import { createCustomer } from "@/e2e/support/customer";
import type { Shop } from "@/e2e/support/shop";
import { prepareCheckout } from "../purchase";
import type { Sent } from "./sender";

const DECLINED_CARD = "4000000000000002";
const CHALLENGED_CARD = "4000000000003220";
const LIMITED_PRODUCT = "numbered-print";
const PAY = "/api/trpc/checkout.pay";

export interface Flood {
  name: string;
  /** Each round has a new address, so that no hourly limit makes a later one cheap. */
  prepare(shop: Shop, address: string): Promise<Sent[]>;
  /** Any other status fails the run. */
  statuses: number[];
  /** Sent again for as long as the honest payment lasts. */
  isRepeated?: true;
  /** What the honest customer buys. */
  productId?: string;
  /** Counts what the flood must not get much of. */
  damage?: { name: string; atMost: number; count(shop: Shop): Promise<number> };
}

const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

async function guestPayments(shop: Shop, address: string, productId: string, count: number) {
  const guests = await Promise.all(times(count, () => prepareCheckout(shop, [productId])));
  return guests.map((it) => ({ path: PAY, address, cookie: it.customer.cookie(), body: it.input }));
}

export const FLOODS: Flood[] = [
  {
    name: "600 sign-ins",
    statuses: [401, 429],
    prepare: async (_, address) =>
      times(600, () => ({
        ...{ path: "/api/auth/sign-in/email", address },
        body: { email: uniqueEmail(), password },
      })),
  },
  {
    name: "The last units held in 3-D Secure",
    statuses: [],
    productId: LIMITED_PRODUCT,
    async prepare(shop, address) {
      await shop.sql`update products set stock = 3 where id = ${LIMITED_PRODUCT}`;
      const holder = createCustomer(shop.url);
      const purchase = { productId: LIMITED_PRODUCT, quantity: 3, card: CHALLENGED_CARD };
      const input = await holder.prepareCheckout(shop.simulator, purchase);
      const headers = { "x-forwarded-for": address };
      const { data } = await holder.mutate("checkout.pay", input, { headers });
      assert.equal(data?.status, "requires_action");
      await shop.sql`update payments set created_at = now() - interval '6 minutes' where id = ${data.paymentId}`;
      return [];
    },
  },
  {
    name: "200 cards that decline",
    statuses: [402, 409, 429],
    async prepare(shop, address) {
      const account = createCustomer(shop.url);
      await signUp(account);
      return times(200, () => ({
        ...{ path: "/api/trpc/wallet.topUp", address, cookie: account.cookie() },
        body: {
          ...{ idempotencyKey: randomUUID(), amount: 500 },
          confirmationToken: shop.simulator.createToken(DECLINED_CARD),
        },
      }));
    },
    damage: {
      name: "Cards tried at Stripe",
      atMost: 15,
      count: async ({ simulator }) =>
        simulator.requests().filter((it) => it.endpoint === "confirm_intent" && it.status === 402)
          .length,
    },
  },
  {
    name: "200 made-up tokens",
    statuses: [402, 409, 429],
    prepare: async (shop, address) =>
      (await guestPayments(shop, address, "field-guide", 200)).map((sent, index) => ({
        ...sent,
        body: { ...sent.body, confirmationToken: `ctoken_madeup${index}` },
      })),
  },
  {
    name: "60 free orders in one email",
    statuses: [200],
    async prepare(shop, address) {
      await shop.sql`insert into products (id, name, price) values ('gift', 'Gift', 0) on conflict do nothing`;
      const email = `stranger-${uniqueEmail()}`;
      const orders = await guestPayments(shop, address, "gift", 60);
      return orders.map((sent) => ({ ...sent, body: { ...sent.body, email } }));
    },
    damage: {
      name: "Mails to that address",
      atMost: 10,
      count: async ({ sql }) =>
        (await sql`select from mails where recipient like 'stranger-%'`).length,
    },
  },
  {
    name: "A rush of 1,000 visitors",
    statuses: [200, 503],
    prepare: async () =>
      times(1_000, (index) => ({
        address: `10.0.${index >> 8}.${index & 255}`,
        ...(index % 2
          ? { path: "/" }
          : { path: "/api/trpc/cart.setItem", body: { productId: "field-guide", quantity: 1 } }),
      })),
  },
  {
    name: "20 batches of 20 whole catalogs",
    statuses: [207, 503],
    isRepeated: true,
    async prepare({ sql }, address) {
      // The most products that a shop can have, each with the longest description.
      await sql`insert into products (id, name, price, description)
        select 'item-' || n, 'Item', 100, repeat('words', 1000) from generate_series(1, 990) as n
        on conflict do nothing`;
      const path = `/api/trpc/${times(20, () => "catalog.list").join()}?batch=1`;
      return times(20, () => ({ path, address }));
    },
  },
];
