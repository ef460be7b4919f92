import { setTimeout as sleep } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import { v7 as timeOrderedId } from "uuid";
import type { Database } from "../db/client";
import { skipDiskFlush } from "../db/sql";
import type { ScopedKey } from "../idempotency/key";
import type { Logger } from "../log";
import { count } from "../telemetry";
import { paymentKeys, timelineEntries } from "./schema";

export type TimelineEvent =
  | { kind: "attempt" | "takeover" | "replay" | "abandon"; key: string }
  | { kind: "stripe_call"; call: string; outcome: string; stripeRequestId?: string }
  | { kind: "webhook" | "listed_event"; eventId: string; type: string; isRepeat: boolean }
  | { kind: "refund_attempt"; key: string; refundId: string }
  | { kind: "refund_settled"; refundId: string; outcome: string }
  | { kind: "reconciler_check" }
  | { kind: "settled"; outcome: string };

/** Long enough to gather a burst into one insert. It is also all that a kill -9 can lose. */
const FLUSH_DELAY_MS = 25;
/** While the database is away, entries wait in memory. Past this, the oldest go. */
const MAX_WAITING_ENTRIES = 10_000;
/** Retries cost a client nothing, and must not be a way to fill the disk. Outcomes still go in. */
const MAX_ENTRIES_PER_PAYMENT = 1_000;

interface Entry extends Partial<ScopedKey> {
  id: string;
  at: Date;
  paymentId?: string;
  event: TimelineEvent;
}

/**
 * What happened to each payment, for people to read. No decision rests on it, so it is written
 * behind the request and adds nothing to a customer's wait.
 */
export function createTimeline(db: Database, log: Logger) {
  let waiting: Entry[] = [];
  let lastFlush = Promise.resolve();
  let isFlushScheduled = false;

  function add(entry: Omit<Entry, "id" | "at">): void {
    waiting.push({ ...entry, id: timeOrderedId(), at: new Date() });
    if (isFlushScheduled) return;
    isFlushScheduled = true;
    lastFlush = Promise.all([lastFlush, sleep(FLUSH_DELAY_MS)]).then(flush);
  }

  async function flush(): Promise<void> {
    const batch = waiting;
    waiting = [];
    isFlushScheduled = false;
    try {
      await insert(db, batch);
    } catch (err) {
      log.warn({ err }, "Could not write the timeline");
      waiting = [...batch, ...waiting].slice(-MAX_WAITING_ENTRIES);
    }
  }

  return {
    record(paymentId: string, event: TimelineEvent): void {
      const { kind, ...details } = event;
      log.info({ paymentId, ...details }, kind);
      count("payment_events", { kind, outcome: "outcome" in event ? event.outcome : undefined });
      add({ paymentId, event });
    },

    /** For the middleware, which knows keys and not payments. A key with no payment is skipped. */
    recordForKey({ customerId, key }: ScopedKey, kind: "takeover" | "replay"): void {
      add({ customerId, key, event: { kind, key } });
    },

    /** Resolves once everything recorded so far has had its try at being written. */
    flushed: () => lastFlush,
  };
}

export type Timeline = ReturnType<typeof createTimeline>;

function insert(db: Database, batch: Entry[]) {
  return db.execute(sql`
    with added as (
      insert into ${timelineEntries} (payment_id, id, at, event)
      select target.id, entry.id, entry.at, entry.event
      from json_to_recordset(${JSON.stringify(batch)}) as entry
        (id uuid, at timestamptz, "paymentId" uuid, "customerId" uuid, key text, event jsonb),
      lateral (select coalesce(entry."paymentId", (
        select payment_id from ${paymentKeys} where customer_id = entry."customerId" and key = entry.key
      )) as id) as target
      where target.id is not null and (entry.event->>'kind' like '%settled' or not exists (
        select from ${timelineEntries} where payment_id = target.id offset ${MAX_ENTRIES_PER_PAYMENT - 1}
      ))
      on conflict do nothing
    )
    select ${skipDiskFlush}`);
}

export function readTimeline(db: Database, paymentId: string) {
  return db
    .select({ id: timelineEntries.id, at: timelineEntries.at, event: timelineEntries.event })
    .from(timelineEntries)
    .where(eq(timelineEntries.paymentId, paymentId))
    .orderBy(timelineEntries.id);
}
