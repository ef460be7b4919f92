import { randomUUID } from "node:crypto";
import type { Simulator } from "@/simulator";
import { type Customer, createCustomer } from "./customer";

export const MUG = "stoneware-mug";

/** Oregon has no tax in the demo shop. */
export const address = {
  ...{ name: "Test Recipient", line1: "1 Test Street", city: "Salem" },
  ...{ region: "OR", postalCode: "97301", country: "US" },
};

interface Options {
  customer?: Customer;
  card?: string;
  discountCode?: string;
  credit?: number;
  recipient?: string;
}

/** Buys these quantities, by product id, at whatever the shop quotes. */
export async function orderGoods(
  { url, simulator }: { url: string; simulator: Simulator },
  items: Record<string, number>,
  { customer = createCustomer(url), card, discountCode, credit, recipient }: Options = {},
) {
  let cartId = "";
  for (const [productId, quantity] of Object.entries(items)) {
    cartId = (await customer.mutate("cart.setItem", { productId, quantity })).data.id;
  }
  const choices = {
    cartId,
    discountCode,
    address: { ...address, name: recipient ?? address.name },
  };
  const { total } = (await customer.mutate("checkout.quote", choices)).data;
  const email = `${randomUUID().slice(0, 8)}@example.com`;
  const reply = await customer.mutate("checkout.pay", {
    ...{ ...choices, idempotencyKey: randomUUID(), expectedTotal: total, credit, email },
    confirmationToken: simulator.createToken(card),
  });
  const { orderId, paymentId } = reply.data ?? reply.error.data;
  if (!orderId) throw new Error(`checkout.pay answered ${reply.status}: ${reply.text}`);
  const intentId = simulator.intents().find((it) => it.metadata.payment_id === paymentId)?.id ?? "";
  return {
    ...{ customer, email, orderId, paymentId, intentId, total },
    read: async () => (await customer.query("orders.get", { orderId })).data,
    refundsAtStripe: () => simulator.refunds().filter((it) => it.payment_intent === intentId),
  };
}
