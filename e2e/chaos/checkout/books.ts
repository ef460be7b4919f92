import type { Shop } from "../../support/shop";
import { LIMITED_PRODUCT } from "./customers";

export interface Sale {
  paymentId: string;
  cartId: string;
  orderId: string;
  orderStatus: string;
  total: number;
  intentId: string | null;
  token: string;
  /** The keys that started or joined the payment. */
  keys: string[];
  limitedUnits: number;
}

export type Books = Awaited<ReturnType<typeof readBooks>>;

/** Stripe's ledger, and the shop's rows that say what each entry in it was for. */
export async function readBooks({ sql, simulator }: Shop) {
  const sales: Sale[] = await sql<Sale[]>`
    select p.id as "paymentId", p.cart_id as "cartId", o.id as "orderId",
      o.status as "orderStatus", o.total::int, p.intent_id as "intentId",
      p.stripe_params -> 'confirm' ->> 'confirmation_token' as token,
      array(select key from payment_keys where payment_id = p.id) as keys,
      (select coalesce(sum(quantity), 0)::int from order_lines
        where order_id = o.id and product_id = ${LIMITED_PRODUCT}) as "limitedUnits"
    from orders o left join payments p on p.order_id = o.id`;
  const [product] = await sql`select stock from products where id = ${LIMITED_PRODUCT}`;
  return {
    sales,
    stockLeft: Number(product?.stock),
    charges: simulator.charges(),
    intents: simulator.intents(),
    events: simulator.events(),
  };
}
