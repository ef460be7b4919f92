import { readBooks } from "../books";
import { wasTold } from "../browser/testimony";
import { sumOf } from "../lists";
import { type Counts, listZeros } from "../tally";
import type { Stage, Workload } from "../workload";
import { checkMethods, judgeWords, listOpenIntents, listTakings, type Sightings } from "./checks";

const TURNS_PER_LOOK = 10;
/** Far more than are made while a debit is processing. */
const PAYMENTS_LOOKED_AT = 300;

/** Watches what the other workloads' redirects, debits and head starts do, and judges it. */
export async function startMethods(stage: Stage): Promise<Workload> {
  const { shop, browsers, testimony, webhooks, menu } = stage;
  const { sql, simulator } = shop;
  const seen: Sightings = { headStartIntents: new Set(), statusOnDelivery: new Map() };
  webhooks.treatApart("Debit webhooks", /processing/, { silencesOneIn: 3 });

  async function look(): Promise<void> {
    for (const { id } of await sql`select intent ->> 'id' as id from head_starts`)
      if (id) seen.headStartIntents.add(id);
    const delivered = await sql`
      select p.intent_id as id
      from (select * from payments order by created_at desc limit ${PAYMENTS_LOOKED_AT}) p
        join orders o on o.id = p.order_id
      where p.intent_id is not null
        and (o.status = 'paid' or exists (select from movements where order_id = o.id))`;
    const statuses = new Map(simulator.intents().map(({ id, status }) => [id, status]));
    for (const { id } of delivered)
      if (!seen.statusOnDelivery.has(id)) seen.statusOnDelivery.set(id, statuses.get(id));
  }

  /** The database may be down. */
  const tryToLook = () => look().catch(() => {});

  return {
    async act(turn) {
      if (turn % TURNS_PER_LOOK === 0) await tryToLook();
    },
    finish: tryToLook,

    async listUnresolved({ areLongWaitsOver }) {
      // One whose creation got a stored error can end only when Stripe forgets the key.
      const rows = areLongWaitsOver ? await sql`select id from head_starts` : [];
      return rows.map(({ id }) => `Head start ${id}`);
    },

    decide: async () => browsers.bank.approveLate(),

    async judge() {
      const books = await readBooks(shop);
      const count = (method: string, status: string) =>
        books.sales.filter((it) => it.method === method && it.orderStatus === status).length;
      const byMethod = (status: string): Counts =>
        Object.fromEntries(menu.methods.map((it) => [`${status}: ${it}`, count(it, status)]));
      const [rows] = await sql`
        select count(*) filter (where accepted_at is not null and status = 'failed')::int
            as "debits that failed after they were accepted",
          count(*) filter (where status = 'succeeded'
            and stripe_params -> 'confirm' ->> 'payment_method' is not null)::int
            as "paid with a saved method",
          (select count(*) from timeline_entries where event ->> 'kind' = 'head_start')::int
            as "head starts used"
        from payments`;
      const required = {
        ...byMethod("paid"),
        ...rows,
        'keys told "accepted"': testimony.countKeys(wasTold("accepted")),
        "approvals after a cancel": books.silentDebits.length,
      };
      return {
        outcomes: {
          ...required,
          ...byMethod("canceled"),
          'lost: joins to a redirect, whose second tab was then told "not charged"': judgeWords(
            books,
            testimony,
          ).unwarned.length,
          "Stripe Customers": books.customers.length,
          "methods saved": simulator.paymentMethods().length,
          "unconfirmed intents whose id the shop never kept": listOpenIntents(books, seen).unknown
            .length,
          "cents in the books": sumOf(books.movements, (it) => it.amount),
          "cents at Stripe": sumOf(listTakings(books), (it) => it.amount),
        },
        violations: {
          ...checkMethods(books, testimony, seen),
          "Method outcomes never reached": listZeros(required),
        },
      };
    },
  };
}
