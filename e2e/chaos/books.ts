import type { Shop } from "../support/shop";
import { indexBy } from "./lists";

export const LIMITED_PRODUCT = "numbered-print";

export interface Sale {
  paymentId: string;
  /** Null for a top-up. */
  cartId: string | null;
  orderId: string;
  orderStatus: string;
  total: number;
  /** The part of the total that is paid from the wallet. */
  credit: number;
  /** The email of the buyer's account, or of a guest's stand-in for one. */
  buyer: string;
  intentId: string | null;
  method: string | null;
  token: string | null;
  /** The keys that started or joined the payment. */
  keys: string[];
  /** Without those that staff accepted when the stock had gone. */
  limitedUnits: number;
  /** A failover lost it, and it came back from Stripe. */
  isForgotten: boolean;
}

export interface RefundRow {
  id: string;
  paymentId: string;
  status: string;
  cardAmount: number;
  creditAmount: number;
  /** Also if it failed afterwards, when its credit and its restocking stand. */
  hasSucceeded: boolean;
  stripeRefundId: string | null;
  keys: string[];
  unitsToRestock: number;
  /** The credit that a top-up's refund could not take back, if staff have an alarm about it. */
  creditShort: number;
}

export type Books = Awaited<ReturnType<typeof readBooks>>;

/** Stripe's ledger, and the shop's rows that say what each entry in it was for. */
export async function readBooks({ sql, simulator }: Shop) {
  const sales: Sale[] = await sql<Sale[]>`
    select p.id as "paymentId", p.cart_id as "cartId", o.id as "orderId",
      o.status as "orderStatus", o.total::int, p.credit_amount::int as credit, u.email as buyer,
      p.intent_id as "intentId", p.method, p.stripe_params -> 'confirm' ->> 'confirmation_token' as token,
      array(select key from payment_keys where payment_id = p.id and refund_id is null) as keys,
      (select coalesce(sum(quantity), 0)::int from order_lines
        where order_id = o.id and product_id = ${LIMITED_PRODUCT}
          and (took_stock or p.review_reason is null)) as "limitedUnits",
      p.review_reason is not distinct from 'forgotten' as "isForgotten"
    from orders o left join payments p on p.order_id = o.id
      left join customers c on c.id = o.customer_id left join users u on u.id = c.user_id`;
  const refundRows: RefundRow[] = await sql<RefundRow[]>`
    select id, payment_id as "paymentId", status, card_amount::int as "cardAmount",
      credit_amount::int as "creditAmount", succeeded_at is not null as "hasSucceeded",
      stripe_refund_id as "stripeRefundId",
      array(select key from payment_keys where payment_id = r.payment_id and refund_id = r.id) as keys,
      coalesce((restock -> 0 ->> 'quantity')::int, 0) as "unitsToRestock",
      coalesce((select r.card_amount + (select coalesce(sum(amount), 0) from wallet_entries
          where source_id::text = a.subject and kind = 'top_up_refund')
        from alarms a where a.kind = 'over_refunded' and a.subject = r.id::text
          and a.message like 'A top-up%'), 0)::int as "creditShort"
    from refunds r`;
  const disputeRows: { id: string; status: string }[] = await sql`select id, status from disputes`;
  const [product] = await sql`select stock from products where id = ${LIMITED_PRODUCT}`;
  const movements: { orderId: string; currency: string; amount: number }[] = await sql`
    select order_id as "orderId", currency, card::int as amount from movements`;
  const intents = simulator.intents();
  return {
    movements,
    /** What each intent was last confirmed with. */
    methods: new Map<string | null, string | undefined>(
      intents.map(({ id }) => [id, simulator.methodOf(id)]),
    ),
    customers: simulator.customers(),
    silentDebits: simulator.silentDebits(),
    sales,
    refundRows,
    disputeRows,
    stockLeft: Number(product?.stock),
    charges: simulator.charges(),
    intents,
    refunds: simulator.refunds(),
    disputes: simulator.disputes(),
    events: simulator.events(),
  };
}

type StripeObject = { metadata: Record<string, string> };

export const paymentIdOf = ({ metadata }: StripeObject) => metadata.payment_id;

export function indexByPayment<Item extends StripeObject>(items: Item[]) {
  return indexBy(items, (item) => [paymentIdOf(item)]);
}

/** Stripe's refunds of each intent, without those that failed and so returned nothing. */
export function indexStandingRefunds({ refunds }: Pick<Books, "refunds">) {
  const standing = refunds.filter((refund) => refund.status !== "failed");
  return indexBy(standing, (refund) => [String(refund.payment_intent)]);
}

/** Stripe never hears of such a sale, so the wallet's checks vouch for it. */
export const isPaidByCreditAlone = (sale: Sale) =>
  sale.orderStatus === "paid" && sale.credit === sale.total;
