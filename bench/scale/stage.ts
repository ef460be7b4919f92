import assert from "node:assert/strict";
import { basename } from "node:path";
import { signedInStaff, signIn } from "@/e2e/support/accounts";
import { appSecret } from "@/e2e/support/app-server";
import { type Customer, createCustomer, type Reply } from "@/e2e/support/customer";
import type { Shop } from "@/e2e/support/shop";
import { DAY_MS } from "@/server/books/period";
import { returnUrlOf } from "@/server/payments/bank-return";
import type { Variant } from "../measure";
import { assertOk, timeRequest } from "../purchase";
import { REGULAR } from "./fill";

/** Named after a procedure or a page's route, with any particulars after a comma. */
export type Probes = Record<string, Variant>;

export type Stage = Awaited<ReturnType<typeof setStage>>;

const SAMPLE_SIZE = 500;
const HAS_PARCEL = "order_id in (select order_id from parcels)";

type PastOrder = Record<
  "orderId" | "paymentId" | "intentId" | "chargeId" | "refundId" | "key" | "email" | "name",
  string
>;

/** Who sends the requests, and the old orders that they ask about. */
export async function setStage(shop: Shop) {
  /** Each call gives another order, from anywhere in the past, so that none is read from a warm page. */
  async function sample(condition: string): Promise<() => PastOrder> {
    const rows = await shop.sql.unsafe<PastOrder[]>(`
      select order_id as "orderId", payment_id as "paymentId", intent_id as "intentId", key, email,
        past.name(buyer) as name,
        past.stripe_id('ch', n) as "chargeId", past.stripe_id('re', n) as "refundId"
      from (
        select * from past.orders where status = 'succeeded' and ${condition}
        order by past.dice(n, 30) limit ${SAMPLE_SIZE}
      ) as chosen`);
    let turn = 0;
    return () => rows[turn++ % rows.length] ?? assert.fail(`No order has ${condition}`);
  }

  const [{ orders }] = await shop.sql<
    [{ orders: number }]
  >`select max(n) as orders from past.orders`;
  const anyOrder = await sample("buyer > 0");
  const secrets = { appSecret, fallbackSecrets: [] };
  return {
    shop,
    orders,
    staff: await signedInStaff(shop),
    regular: await signIn(createCustomer(shop.url), REGULAR),
    stranger: createCustomer(shop.url),
    anyOrder,
    returnToken: () => basename(returnUrlOf(secrets, shop.url, anyOrder().paymentId)),
    refundedOrder: await sample("refunded > 0"),
    unshippedOrder: await sample(
      "order_id in (select id from orders where units_to_ship > 0 and charged_back = 0)",
    ),
    shippedOrder: await sample(`buyer > 0 and ${HAS_PARCEL}`),
    regularsParcel: await sample(`buyer <= 0 and ${HAS_PARCEL}`),
    rarelyNamedOrder: await sample(
      "is_parcel and buyer > 0 and past.name(buyer) not like '% Smith'",
    ),
    smithsOrder: await sample("is_parcel and buyer > 0 and past.name(buyer) like '% Smith'"),
    regularsPurchase: await sample("buyer <= 0 and not is_top_up"),
    regularsOrder: await sample("buyer <= 0"),
  };
}

function timeReply(
  send: () => Promise<Reply>,
  isRight: (data: Reply["data"]) => boolean = () => true,
): Promise<number> {
  return timeRequest(send, (reply) => {
    assertOk(reply);
    assert(isRight(reply.data), `A request got the wrong answer: ${reply.text.slice(0, 500)}`);
  });
}

type Check = Parameters<typeof timeReply>[1];

export const timeQuery = (who: Customer, path: string, input?: unknown, isRight?: Check) =>
  timeReply(() => who.query(path, input), isRight);

export const timeMutation = (who: Customer, path: string, input: unknown, isRight?: Check) =>
  timeReply(() => who.mutate(path, input), isRight);

export const daysAgo = (days: number) =>
  new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);

export const FULL_PAGE = 50;

export const hasFullPage = (data: { orders: unknown[] }) => data.orders.length === FULL_PAGE;
