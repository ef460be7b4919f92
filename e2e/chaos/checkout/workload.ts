import { rulesOf } from "@/lib/payment-methods";
import { LIMITED_PRODUCT, readBooks } from "../books";
import { wasTold } from "../browser/testimony";
import type { Stage, Workload } from "../workload";
import { countExcused } from "./answers";
import { checkPromises } from "./checks";
import { createCustomers } from "./customers";

/** A little under the demand, so that the last units are fought over. */
const STOCK_PER_CHECKOUT = 0.18;
/** A shop that refused everyone would break no other check. */
const MIN_PAID_SHARE = 0.5;

export async function startCheckouts(stage: Stage): Promise<Workload> {
  const { shop, checkouts, testimony } = stage;
  const firstStock = Math.ceil(checkouts * STOCK_PER_CHECKOUT);
  await shop.sql`
    update products set stock = ${firstStock}, units_stocked = ${firstStock}
    where id = ${LIMITED_PRODUCT}`;
  const customers = createCustomers(stage);

  return {
    act: customers.visit,

    async listUnresolved({ areLongWaitsOver }) {
      const rows = await shop.sql`
        select p.id, p.status, p.intent_id, p.cancel_reason from payments p join orders o on o.id = p.order_id
        where 'pending' in (p.status, o.status) or p.status = 'processing'`;
      const intents = new Map(shop.simulator.intents().map((it) => [it.id, it.status]));
      const mayWait = ({ intent_id, cancel_reason }: (typeof rows)[number]) => {
        if (areLongWaitsOver || !intents.has(intent_id)) return false;
        const { flow } = rulesOf(shop.simulator.methodOf(intent_id));
        const isAtBank = intents.get(intent_id) === "requires_action" && !cancel_reason;
        return flow === "debit" || (flow === "redirect" && isAtBank);
      };
      return rows
        .filter((row) => !mayWait(row))
        .map((row) => `Payment ${row.id}, ${row.status}, with intent ${row.intent_id}`);
    },

    async judge() {
      await testimony.askAgain();
      const books = await readBooks(shop);
      const countOrders = (status: string) =>
        books.sales.filter((sale) => sale.orderStatus === status).length;
      const paid = books.sales.filter(
        (sale) => sale.orderStatus === "paid" && customers.cartIds.has(sale.cartId),
      ).length;
      return {
        outcomes: {
          "charges at Stripe": books.charges.length,
          "paid orders": countOrders("paid"),
          "canceled orders": countOrders("canceled"),
          'keys told "paid"': testimony.countKeys(wasTold("succeeded")),
          'keys told "failed"': testimony.countKeys(wasTold("failed")),
          "keys never told": testimony.countKeys(
            (it) => !wasTold("succeeded", "accepted", "failed", "returned")(it),
          ),
          "limited units left": books.stockLeft,
          ...countExcused(books, testimony),
        },
        violations: {
          ...checkPromises(books, testimony, firstStock),
          "Too few paid": paid < checkouts * MIN_PAID_SHARE ? [`${paid} of ${checkouts}`] : [],
        },
      };
    },
  };
}
