import { randomUUID } from "node:crypto";
import Stripe from "stripe";
import { onTestFailed, onTestFinished, vi } from "vitest";
import { isFinalAnswer } from "@/lib/protocol";
import type { Endpoint, Simulator } from "@/simulator";
import { signUp } from "./accounts";
import { startBackend } from "./backend";
import { createCustomer, type RequestOptions } from "./customer";
import { type ShopOptions, startShop } from "./shop";

export const cards = {
  declined: "4000000000000002",
  insufficientFunds: "4000000000009995",
  lost: "4000000000009987",
  refundPending: "4000000000007726",
  challenge: "4000000000003220",
  challengeThenDeclined: "4000008400001629",
};

/** A backend that lasts for the present test. */
export async function backendForTest(options?: Parameters<typeof startBackend>[0]) {
  const backend = await startBackend(options);
  onTestFinished(backend.close);
  onTestFailed(() => console.error(backend.logs()));
  return backend;
}

/** Production servers that last for the present test. */
export async function shopForTest(options?: ShopOptions) {
  const shop = await startShop(options);
  onTestFinished(shop.close);
  onTestFailed(() => console.error(shop.servers.map((server) => server.logs()).join("")));
  return shop;
}

type Purchase = { productId?: string; quantity?: number; card?: string };

/** A new customer with a filled cart and a tokenized card, one click from paying. */
export async function atCheckout(shop: { url: string; simulator: Simulator }, purchase?: Purchase) {
  const { simulator } = shop;
  const customer = createCustomer(shop.url);
  const input = await customer.prepareCheckout(simulator, purchase);
  const pay = (changes?: object, options?: RequestOptions) =>
    customer.mutate("checkout.pay", { ...input, ...changes }, options);

  return {
    simulator,
    customer,
    input,
    pay,
    payUntilFinal: (options?: RequestOptions) =>
      vi.waitUntil(async () => {
        const reply = await pay({}, options);
        return (reply.data ? isFinalAnswer(reply.data) : reply.error.data.final) && reply;
      }, 30_000),
    abandon: () => customer.mutate("payments.abandon", { idempotencyKey: input.idempotencyKey }),
    orders: async (options?: RequestOptions) =>
      (await customer.query("orders.list", undefined, options)).data.orders,
    calls: (endpoint: Endpoint) => simulator.requests().filter((it) => it.endpoint === endpoint),
    async stock() {
      const { products } = (await customer.query("catalog.list")).data;
      return products.find(({ id }: { id: string }) => id === purchase?.productId).stock;
    },
  };
}

export async function checkoutForTest(purchase?: Purchase) {
  const backend = await backendForTest();
  return { backend, ...(await atCheckout(backend, purchase)) };
}

/** A signed-in customer at the checkout, with this much credit bought by card. */
export async function withWallet(
  shop: { url: string; simulator: Simulator },
  credit: number,
  purchase?: Purchase,
) {
  const checkout = await atCheckout(shop, purchase);
  const { customer, simulator } = checkout;
  const email = await signUp(customer);
  const topUpInput = (amount: number, card?: string) => ({
    idempotencyKey: randomUUID(),
    amount,
    confirmationToken: simulator.createToken(card),
  });
  const topUp =
    credit > 0 ? (await customer.mutate("wallet.topUp", topUpInput(credit))).data : undefined;
  const balance = async () => (await customer.query("wallet.get")).data.balance;
  return { ...checkout, email, topUp, topUpInput, balance };
}

/** A charge on the same Stripe account that the shop did not make. */
export function chargeBehindTheShop(simulator: Simulator, metadata: Record<string, string>) {
  const { hostname: host, port } = new URL(simulator.url);
  return new Stripe(simulator.secretKey, { host, port, protocol: "http" }).v1.paymentIntents.create(
    {
      amount: 700,
      currency: "usd",
      payment_method: "pm_card_visa",
      allowed_payment_method_types: ["card"],
      confirm: true,
      metadata,
    },
  );
}

/** Calls that a request caused. A production server also reads the event list by itself. */
export const paymentCalls = (simulator: Simulator) =>
  simulator.requests().filter((it) => it.endpoint !== "list_events");

export function inParallel<T>(count: number, run: (index: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => run(index)));
}

/** A promise that the test resolves. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
