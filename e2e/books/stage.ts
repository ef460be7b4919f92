import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { createRandom } from "../chaos/random";
import { signUp } from "../support/accounts";
import { type startBackend, WEBHOOK_PATH } from "../support/backend";
import type { Buyer, Model, Order } from "./model";

/** A step on one of the newest orders mostly, so that several meet on each. */
const RECENT_ORDERS = 3;

export type Stage = Awaited<ReturnType<typeof createStage>>;

/** Acts on the shop and on the model. Returns the order, or nothing if none suits it. */
export type Step = (stage: Stage) => Promise<Order | undefined>;

export async function createStage(backend: Awaited<ReturnType<typeof startBackend>>, seed: number) {
  const { simulator, sql } = backend;
  const random = createRandom(seed);
  const staff = await backend.staff();
  const deliverWebhooks = () => simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
  deliverWebhooks();

  const products = [
    { id: "stoneware-mug", isShipped: true, stock: 900 },
    { id: "canvas-tote", isShipped: true, stock: 900 },
    { id: "sketchbook", isShipped: true, stock: null },
    { id: "icon-set", isShipped: false, stock: 900 },
    { id: "wallpapers", isShipped: false, stock: null },
  ];
  for (const { id, stock } of products) {
    const price = Math.round(random.between(500, 3000));
    await sql`update products set price = ${price}, stock = ${stock}, units_stocked = ${stock ?? 0} where id = ${id}`;
  }
  await sql`insert into discount_codes (code, rate, amount) values ('FREE', 100000, null), ('OFF', null, 333)`;
  await sql`update shipping_rates set price = 0 where country is null`;

  const buyers: Buyer[] = [0, 0].map((balance) => ({ customer: backend.customer(), balance }));
  await Promise.all(buyers.map(({ customer }) => signUp(customer)));
  const model: Model = { products, buyers, orders: [] };
  const history: string[] = [];

  return {
    ...{ backend, simulator, staff, random, model, history, deliverWebhooks },
    chance: (share: number) => random.next() < share,
    /** From 1 to `max`. */
    upTo: (max: number) => 1 + Math.floor(random.next() * max),

    pickOrder(isSuitable: (order: Order) => unknown): Order | undefined {
      const suitable = model.orders.filter(isSuitable);
      if (suitable.length === 0) return undefined;
      return random.pick(random.next() < 0.8 ? suitable.slice(-RECENT_ORDERS) : suitable);
    },

    /** A mutation by staff, which must answer with the status that the model predicts. */
    async act(path: string, input: object, status = 200) {
      history.push(`  ${path} ${JSON.stringify(input)}`);
      const isKeyed = path === "refunds.create" || path === "admin.cancelOrder";
      const reply = await staff.mutate(path, {
        ...input,
        ...(isKeyed && { idempotencyKey: randomUUID() }),
      });
      expect(reply.status, reply.text).toBe(status);
      return reply.data;
    },
  };
}
