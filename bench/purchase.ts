import assert from "node:assert/strict";
import { type Customer, createCustomer, type Reply } from "@/e2e/support/customer";
import type { Shop } from "@/e2e/support/shop";
import type { Method } from "@/lib/payment-methods";
import { timed } from "./measure";

export type Checkout = Awaited<ReturnType<typeof prepareCheckout>>;

/** Fills a cart, a new guest's by default, and stops just short of paying. */
export async function prepareCheckout(
  shop: Shop,
  productIds = ["field-guide"],
  customer = createCustomer(shop.url),
) {
  const [productId, ...others] = productIds;
  await fillCart(customer, others);
  return { customer, input: await customer.prepareCheckout(shop.simulator, { productId }) };
}

export async function fillCart(customer: Customer, productIds: string[]): Promise<void> {
  for (const productId of productIds) {
    assertOk(await customer.mutate("cart.setItem", { productId, quantity: 1 }));
  }
}

/**
 * Sends the same `checkout.pay` to each URL at once, and resolves to the time until the last has
 * its receipt. A fast wrong answer must not count, so it also checks the receipts and the charge.
 */
export async function timePayment(shop: Shop, { customer, input }: Checkout, urls = [shop.url]) {
  const { result: replies, ms } = await timed(() =>
    Promise.all(urls.map((url) => customer.mutate("checkout.pay", input, { url }))),
  );
  for (const reply of replies) {
    assert.equal(reply.data?.status, "succeeded", `checkout.pay answered ${reply.text}`);
    assert.equal(reply.text, replies[0]?.text, "Duplicates got different receipts");
  }
  assertChargedOnce(shop, replies[0]?.data.paymentId, input.expectedTotal);
  return ms;
}

export function assertChargedOnce(shop: Shop, paymentId: string, amount: number): void {
  const charges = shop.simulator.charges().filter((it) => it.metadata.payment_id === paymentId);
  const amounts = charges.map((charge) => charge.amount);
  assert.deepEqual(amounts, [amount], `Payment ${paymentId} was not charged exactly once`);
}

export type Answered = Pick<Reply, "status" | "text">;

export function assertOk(reply: Answered): void {
  assert.equal(reply.status, 200, `A request answered ${reply.status}: ${reply.text}`);
}

/** Times a request, and only then checks its answer, since a fast wrong one must not count. */
export async function timeRequest<Result extends Answered>(
  send: () => Promise<Result>,
  check: (reply: Result) => void = assertOk,
): Promise<number> {
  const { result, ms } = await timed(send);
  check(result);
  return ms;
}

/** Catches a second charge made under another payment's id, which `assertChargedOnce` cannot. */
export async function expectingCharges<Result>(
  shop: Shop,
  count: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const before = shop.simulator.charges().length;
  const result = await work();
  assert.equal(shop.simulator.charges().length - before, count, "Wrong number of charges");
  return result;
}

/** A new guest's whole purchase, of which only the payment is timed. */
export function timePurchase(shop: Shop, options: { productIds?: string[]; urls?: string[] } = {}) {
  return expectingCharges(shop, 1, async () =>
    timePayment(shop, await prepareCheckout(shop, options.productIds), options.urls),
  );
}

/** What a browser sends while it tokenizes. */
export function sendHeadStart({ customer, input }: Checkout, url?: string): Promise<Reply> {
  const { confirmationToken, ...order } = input;
  return customer.mutate("checkout.headStart", order, { url });
}

/** Sets the merchant's list. A server reads it for each payment. */
export async function offerMethods({ sql }: Pick<Shop, "sql">, methods: Method[]): Promise<void> {
  await sql`update shop_settings set payment_methods = ${JSON.stringify(methods)}::text::json`;
}
