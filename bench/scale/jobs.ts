import assert from "node:assert/strict";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import type { Shop } from "@/e2e/support/shop";
import { CRON_SECRET } from "./old-shop";

/** Does its work inside the shop's server, and then resolves to a check of what it did. */
export type Job = () => Promise<() => Promise<void>>;

const JOBS = [
  ...["advance-payments", "advance-refunds", "send-mail", "read-events"],
  ...["fold-totals", "prune", "audit", "advance-debits", "cancel-head-starts"],
];
/** Each pass stops at a time limit, and the next would follow a minute later. */
const MAX_PRUNING_PASSES = 40;

/** Not `fetch`, which gives up on an answer that takes five minutes. */
export async function request(
  url: string,
  headers: Record<string, string>,
): Promise<IncomingMessage> {
  const [response] = await once(get(url, { headers }), "response");
  assert.equal(response.statusCode, 200, `${url} answered ${response.statusCode}`);
  return response;
}

async function runOnly(shop: Shop, name: string): Promise<void> {
  await shop.sql`insert into jobs (name, next_run_at)
    select name, now() + (name <> ${name})::int * interval '1 day' from unnest(${JOBS}::text[]) as name
    on conflict (name) do update set next_run_at = excluded.next_run_at`;
  const authorization = `Bearer ${CRON_SECRET}`;
  (await request(`${shop.url}/api/jobs/reconcile`, { authorization })).resume();
}

const countOf = async (shop: Shop, rows: string): Promise<number> =>
  (await shop.sql.unsafe(`select count(*)::int from ${rows}`))[0]?.count;

export const auditJob =
  (shop: Shop, stripe: { listed(): number }): Job =>
  async () => {
    // As after a very long outage, so that the daily audit reads all history.
    await shop.sql`insert into jobs (name, next_run_at, done_until) values ('audit', now(), '2000-01-01')
      on conflict (name) do update set done_until = excluded.done_until`;
    // The sweep before the first payment has listed some already.
    const listedBefore = stripe.listed();
    await runOnly(shop, "audit");
    return async () => {
      const found = await shop.sql`select message from alarms where kind = 'audit'`;
      assert.deepEqual([...found], [], "The audit found differences");
      const intents = await countOf(shop, "past.orders");
      const refunds = await countOf(shop, "past.orders where refunded > 0");
      assert.equal(
        stripe.listed() - listedBefore,
        intents + refunds,
        "The audit did not read all of Stripe",
      );
    };
  };

export const pruningJob =
  (shop: Shop): Job =>
  async () => {
    const [{ start }] = await shop.sql<[{ start: Date }]>`select now() as start`;
    const isFinished = async () => {
      const [{ isDone }] = await shop.sql<[{ isDone: boolean }]>`select
        (select min(created_at) from idempotency_keys) > ${start}::timestamptz - interval '7 days' and
        (select min(expires_at) from sessions) > ${start} and
        (select last_id is null from jobs where name = 'prune-guests') as "isDone"`;
      return isDone;
    };
    for (let pass = 1; pass === 1 || !(await isFinished()); pass++) {
      assert(pass <= MAX_PRUNING_PASSES, "Pruning does not come to an end");
      await runOnly(shop, "prune");
    }
    return async () => {
      const youngKeys = `past.orders as o where at > now() - interval '7 days' and not exists (
        select from idempotency_keys where scope = o.customer_id::text and key = o.key)`;
      assert.equal(await countOf(shop, youngKeys), 0, "Pruning took keys that were not due");
      const emptyGuests = `past.buyers as b join customers on id = customer_id
        where buyer > 2 * (select max(n) from past.orders) and at < now() - interval '91 days'
          and not exists (select from payment_keys where customer_id = b.customer_id)`;
      assert.equal(await countOf(shop, emptyGuests), 0, "Pruning left empty guests");
    };
  };
