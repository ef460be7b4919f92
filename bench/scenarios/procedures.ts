import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { signedInStaff, signUp } from "@/e2e/support/accounts";
import { createCustomer } from "@/e2e/support/customer";
import type { Shop } from "@/e2e/support/shop";
import { demoProducts } from "@/server/catalog/demo/products";
import { interleave, ratio, type Variant, warmUp } from "../measure";
import {
  assertOk,
  expectingCharges,
  fillCart,
  prepareCheckout,
  timePayment,
  timePurchase,
  timeRequest,
} from "../purchase";
import { inShop, type Scenario } from "../scenario";

const CART_SIZES = [1, 6];
const PAST_ORDERS = 10;
const WARM_UP_ROUNDS = 60;
const ROUNDS = 101;
const PAY_TARGET = 8;

/** The app's own cost for each procedure, with Stripe answering at once. */
export const procedures: Scenario = {
  name: "procedures",
  run: inShop({ servers: 1 }, async (shop) => {
    // The limited edition would sell out, but should still cost its stock update.
    await shop.sql`update products set stock = 1000000 where stock is not null`;
    const stranger = createCustomer(shop.url);
    // With no cookie this goes through Next and tRPC, and never reaches the database. Having no
    // body, it is a stricter baseline than a mutation that does nothing.
    const variants = { noOp: () => timeRequest(() => stranger.query("account.get")) };
    Object.assign(variants, await moneyVariants(shop));
    for (const size of CART_SIZES) Object.assign(variants, await variantsFor(shop, size));

    await warmUp(WARM_UP_ROUNDS, variants);
    const { noOp, ...others } = await interleave<string>(ROUNDS, variants);
    assert(noOp);
    return Object.entries(others).map(([name, ms]) =>
      ratio(
        `${name} / no-op`,
        ms,
        noOp,
        name.startsWith("checkout.pay at") ? PAY_TARGET : undefined,
      ),
    );
  }),
};

async function variantsFor(shop: Shop, size: number): Promise<Record<string, Variant>> {
  const productIds = demoProducts.slice(0, size).map((product) => product.id);
  const paid = await prepareCheckout(shop, productIds);
  const regular = paid.customer;
  await timePayment(shop, paid);
  for (let order = 1; order < PAST_ORDERS; order++) {
    await timePayment(shop, await prepareCheckout(shop, productIds, regular));
  }
  await fillCart(regular, productIds);
  const item = { productId: productIds[0], quantity: 2 };
  const choices = { cartId: (await regular.query("cart.get")).data.id, discountCode: "WELCOME10" };
  const cart = `${size}-line cart`;

  return {
    [`cart.setItem, ${cart}`]: () => timeRequest(() => regular.mutate("cart.setItem", item)),
    [`checkout.quote, ${cart}`]: () => timeRequest(() => regular.mutate("checkout.quote", choices)),
    [`orders.list, ${cart}`]: () => timeRequest(() => regular.query("orders.list")),
    [`checkout.pay replayed, ${cart}`]: () =>
      expectingCharges(shop, 0, () => timePayment(shop, paid)),
    [`checkout.pay at 0 ms, ${cart}`]: () => timePurchase(shop, { productIds }),
  };
}

async function moneyVariants(shop: Shop): Promise<Record<string, Variant>> {
  const staff = await signedInStaff(shop);
  const saver = createCustomer(shop.url);
  const query = await signUp(saver);
  let last = { paymentId: "", orderId: "" };
  async function topUp() {
    const input = {
      idempotencyKey: randomUUID(),
      amount: 2000,
      confirmationToken: shop.simulator.createToken(),
    };
    const reply = await saver.mutate("wallet.topUp", input);
    last = reply.data;
    return reply;
  }
  const refund = () =>
    staff.mutate("refunds.create", {
      idempotencyKey: randomUUID(),
      paymentId: last.paymentId,
      amount: 100,
    });
  assertOk(await topUp());

  return {
    "wallet.topUp at 0 ms": () => timeRequest(topUp),
    "wallet.get": () => timeRequest(() => saver.query("wallet.get")),
    "refunds.create at 0 ms": () => timeRequest(refund),
    "admin.search": () => timeRequest(() => staff.query("admin.search", { query })),
    "admin.order": () => timeRequest(() => staff.query("admin.order", { orderId: last.orderId })),
  };
}
