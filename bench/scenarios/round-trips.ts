import { randomUUID } from "node:crypto";
import { createCustomer } from "@/e2e/support/customer";
import { reservePort } from "@/e2e/support/ports";
import type { Shop } from "@/e2e/support/shop";
import { ALL_METHODS } from "@/lib/payment-methods";
import { formatMs, interleave, type Variant, warmUp } from "../measure";
import {
  assertOk,
  fillCart,
  offerMethods,
  prepareCheckout,
  sendHeadStart,
  timePayment,
  timeRequest,
} from "../purchase";
import { type Figure, inShop, type Scenario } from "../scenario";
import { LONG_DELAY_MS, startSlowLink } from "../slow-link";

const WARM_UP_ROUNDS = 8;
const ROUNDS = 5;
const LIMITED = Array.from({ length: 10 }, (_, index) => `limited-${index}`);
const address = {
  country: "DE",
  name: "A. Buyer",
  line1: "Weg 1",
  city: "Ulm",
  postalCode: "89073",
};

/** Serial round trips to the database: a request's extra time under a long delay, over that delay. */
export const roundTrips: Scenario = {
  name: "round-trips",
  run: inShop({ servers: 1, env: { RECONCILER: "off" } }, async (shop) => {
    const products = LIMITED.map((id) => ({
      id,
      name: id,
      price: 500,
      stock: 1e6,
      requires_shipping: true,
    }));
    await shop.sql`insert into products ${shop.sql(products)}`;
    // Mail is on, so that a payment queues its receipt. With no reconciler, nothing is sent.
    const SMTP_URL = `smtp://127.0.0.1:${await reservePort()}`;
    const link = await startSlowLink(shop.databaseUrl, LONG_DELAY_MS);
    const near = await shop.addServer({ env: { SMTP_URL } });
    const far = await shop.addServer({ env: { SMTP_URL, DATABASE_URL: link.url } });

    const figures: Figure[] = [];
    for (const [name, atMost, time] of requestsTo(shop)) {
      const variants: Record<"near" | "far", Variant> = {
        near: () => time(near.url),
        far: () => time(far.url),
      };
      // A connection takes a round trip more the first time that it meets some statements.
      await warmUp(WARM_UP_ROUNDS, variants);
      const ms = await interleave(ROUNDS, variants);
      const trips = (ms.far - ms.near) / LONG_DELAY_MS;
      const detail = `${trips.toFixed(2)} = (${formatMs(ms.far)} - ${formatMs(ms.near)}) / ${LONG_DELAY_MS} ms`;
      figures.push({
        name,
        value: Math.round(trips),
        unit: "",
        target: atMost ? { atMost } : undefined,
        detail,
      });
    }
    link.close();
    return figures;
  }),
};

function requestsTo(
  shop: Shop,
): [name: string, atMost: number | null, time: (url: string) => Promise<number>][] {
  async function withFullCart() {
    const { customer, input } = await prepareCheckout(shop, LIMITED);
    return {
      customer,
      input,
      choices: { cartId: input.cartId, address, discountCode: "WELCOME10" },
    };
  }
  // A mailbox gets only ten receipts an hour.
  const newEmail = () => `${randomUUID()}@example.com`;

  async function withOneLine() {
    const { customer, input } = await prepareCheckout(shop);
    return { customer, input: { ...input, email: newEmail() } };
  }

  const payForOne = async (url: string) => timePayment(shop, await withOneLine(), [url]);

  async function headStart(url: string) {
    const checkout = await withOneLine();
    const ms = await timeRequest(() => sendHeadStart(checkout, url));
    await timePayment(shop, checkout);
    return ms;
  }

  async function payAfterHeadStart(url: string) {
    const checkout = await withOneLine();
    assertOk(await sendHeadStart(checkout));
    return timePayment(shop, checkout, [url]);
  }

  const withAllMethods = (time: typeof payForOne) => async (url: string) => {
    await offerMethods(shop, ALL_METHODS);
    return time(url).finally(() => offerMethods(shop, ["card"]));
  };

  async function payForTen(url: string) {
    const { customer, input, choices } = await withFullCart();
    const expectedTotal = (await customer.mutate("checkout.quote", choices)).data.total;
    const order = { ...input, ...choices, expectedTotal, email: newEmail() };
    return timePayment(shop, { customer, input: order }, [url]);
  }

  async function setItem(url: string) {
    const customer = createCustomer(shop.url);
    await fillCart(customer, ["field-guide"]);
    const item = { productId: LIMITED[0], quantity: 2 };
    return timeRequest(() => customer.mutate("cart.setItem", item, { url }));
  }

  async function quote(url: string) {
    const { customer, choices } = await withFullCart();
    return timeRequest(() => customer.mutate("checkout.quote", choices, { url }));
  }

  return [
    ["Round trips: checkout.pay, 1 line", 20, payForOne],
    ["Round trips: checkout.pay, 10 limited lines and a code", 20, payForTen],
    ["Round trips: checkout.headStart", null, headStart],
    ["Round trips: checkout.pay after a head start", 20, payAfterHeadStart],
    ["Round trips: checkout.pay, all methods on", 20, withAllMethods(payForOne)],
    [
      "Round trips: checkout.pay after a head start, all methods on",
      20,
      withAllMethods(payAfterHeadStart),
    ],
    ["Round trips: cart.setItem", 8, setItem],
    ["Round trips: checkout.quote with a code", 5, quote],
  ];
}
