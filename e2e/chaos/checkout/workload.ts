import { inLanes } from "../lanes";
import type { Stage, Workload } from "../workload";
import { readBooks } from "./books";
import { checkPromises } from "./checks";
import { createCustomers, LIMITED_PRODUCT } from "./customers";
import { TIMINGS } from "./tab";
import { createTestimony } from "./testimony";

/** A little under the demand, so that the last units are fought over. */
const STOCK_PER_CHECKOUT = 0.18;
const ASK_AGAIN_EVERY = 5;
/** A shop that refused everyone would break no other check. */
const MIN_PAID_SHARE = 0.5;

export async function startCheckouts(stage: Stage): Promise<Workload> {
  const { shop, checkouts } = stage;
  const firstStock = Math.ceil(checkouts * STOCK_PER_CHECKOUT);
  await shop.sql`
    update products set stock = ${firstStock}, units_stocked = ${firstStock}
    where id = ${LIMITED_PRODUCT}`;
  const testimony = createTestimony();
  const customers = createCustomers(stage, testimony);

  /** Resends some finished requests, after all the crashes. The testimony hears the replies. */
  async function askAgain(): Promise<void> {
    const finished = [...testimony.keys].filter(([, { verdicts }]) => verdicts.size > 0);
    const chosen = finished.filter((_, index) => index % ASK_AGAIN_EVERY === 0);
    await inLanes(chosen, async ([idempotencyKey, { input }]) => {
      if (!input) return;
      const signal = AbortSignal.timeout(TIMINGS.tryTimeoutMs);
      const api = customers.apisByCart.get(input.cartId);
      await api?.checkout.pay.mutate({ ...input, idempotencyKey }, { signal }).catch(() => {});
    });
  }

  return {
    act: customers.visit,

    async listUnresolved() {
      const rows = await shop.sql`
        select p.id, p.status, p.intent_id from payments p join orders o on o.id = p.order_id
        where 'pending' in (p.status, o.status)`;
      return rows.map((row) => `Payment ${row.id}, ${row.status}, with intent ${row.intent_id}`);
    },

    async judge() {
      await askAgain();
      const books = await readBooks(shop);
      const countOrders = (status: string) =>
        books.sales.filter((sale) => sale.orderStatus === status).length;
      const histories = [...testimony.keys.values()];
      const paid = countOrders("paid");
      return {
        outcomes: {
          "charges at Stripe": books.charges.length,
          "paid orders": paid,
          "canceled orders": countOrders("canceled"),
          'keys told "paid"': histories.filter((it) => it.verdicts.has("paid")).length,
          'keys told "failed"': histories.filter((it) => it.verdicts.has("failed")).length,
          "keys never told": histories.filter((it) => it.verdicts.size === 0).length,
          "limited units left": books.stockLeft,
        },
        violations: {
          ...checkPromises(books, testimony, firstStock),
          "Customers kept waiting": customers.stuck,
          "Too few paid": paid < checkouts * MIN_PAID_SHARE ? [`${paid} of ${checkouts}`] : [],
        },
      };
    },
  };
}
