import type { Shop } from "../support/shop";
import { paymentIdOf } from "./books";
import { describeAnswers, type Testimony } from "./browser/testimony";

const IDS = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:pi|ch|py|re|d[up])_\w+)/g;
/** The first and the last so many of a list, since a stuck payment repeats itself. */
const ENDS_SHOWN = 25;

const abridge = (lines: string[]) =>
  lines.length > 2 * ENDS_SHOWN
    ? [...lines.slice(0, ENDS_SHOWN), "…", ...lines.slice(-ENDS_SHOWN)]
    : lines;

/** All that the shop, Stripe and the customers know of the payments that a failed case names. */
export async function gatherEvidence(shop: Shop, testimony: Testimony, text: string) {
  const { sql, simulator } = shop;
  const ids: string[] = text.match(IDS) ?? [];
  if (ids.length === 0) return [];
  const mentions = (wanted: string[]) => (item: unknown) => {
    const json = JSON.stringify(item);
    return wanted.some((id) => json.includes(id));
  };
  const parts = [...simulator.refunds(), ...simulator.disputes()].filter(mentions(ids));
  const named = [...ids, ...parts.map((it) => String(it.payment_intent))];
  const rows = await sql`
    select id from payments
    where array[id::text, order_id::text, cart_id::text, intent_id, charge_id] && ${named}::text[]
      or id in (select payment_id from payment_keys where key = any(${named}::text[]))
      or id in (select payment_id from refunds where id::text = any(${named}::text[]))`;
  const intents = simulator.intents().filter(mentions([...named, ...rows.map((row) => row.id)]));
  const paymentIds = [...new Set([...rows.map((row) => row.id), ...intents.map(paymentIdOf)])];
  const related = [...named, ...paymentIds, ...intents.map(({ id }) => id)];

  const records = await sql`
    with p as (select * from payments where id::text = any(${related}::text[]))
    select 'payment ' || (to_jsonb(p) - 'stripe_params')::text as line from p
    union all select 'order ' || status || ' ' || id from orders where id in (select order_id from p)
    union all select 'head start ' || (to_jsonb(h) - 'params')::text from head_starts h
      where id::text = any(${related}::text[])
    union all select 'refund ' || to_jsonb(r)::text from refunds r where payment_id in (select id from p)
    union all select 'dispute ' || to_jsonb(d)::text from disputes d where payment_id in (select id from p)
    union all select 'alarm ' || to_jsonb(a)::text from alarms a where payment_id in (select id from p)
    union all select 'movement ' || to_jsonb(m)::text from movements m
      where order_id in (select order_id from p)`;
  const timeline = await sql`
    select 'timeline ' || at || ' ' || left(payment_id::text, 8) || ' ' || event::text as line
    from timeline_entries where payment_id::text = any(${related}::text[]) order by at`;
  const calls = simulator.requests().filter(mentions(related));
  const events = simulator.events().filter(mentions(related));
  const keys = [...testimony.keys].filter(([key, { paymentIds, losable, input }]) =>
    mentions(related)([key, ...paymentIds, losable, input]),
  );
  return [
    ...records.map((row) => row.line),
    ...abridge(timeline.map((row) => row.line)),
    ...intents.map(({ id, status }) => `intent ${id} ${status} ${simulator.methodOf(id)}`),
    ...events.map(({ type, data }) => `event ${type} ${(data.object as { id: string }).id}`),
    ...abridge(
      calls.map(
        (it) =>
          `call ${new Date(it.at).toISOString()} ${it.endpoint} ${it.idempotencyKey ?? it.path} ${it.status} ${it.fault ?? ""}${it.replayed ? " replayed" : ""}`,
      ),
    ),
    ...keys.map(([key, it]) => `key ${key} ${JSON.stringify(it.input)}: ${describeAnswers(it)}`),
  ];
}
