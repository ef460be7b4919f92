import { setTimeout as sleep } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import { v7 as timeOrderedId } from "uuid";
import type { Database } from "../db/client";
import { skipDiskFlush } from "../db/sql";
import type { ScopedKey } from "../idempotency/key";
import type { Logger } from "../runtime/log";
import { count } from "../runtime/telemetry";
import { paymentKeys, timelineEntries } from "./schema";

export type TimelineEvent =
  | { kind: "attempt" | "takeover" | "replay" | "abandon"; key: string }
  | { kind: "stripe_call"; call: string; outcome: string; stripeRequestId?: string }
  | { kind: "webhook" | "listed_event"; eventId: string; type: string; isRepeat: boolean }
  | { kind: "refund_attempt"; key: string; refundId: string }
  | { kind: "refund_settled"; refundId: string; outcome: string }
  | { kind: "reconciler_check" | "staff_cancel" | "staff_accept" | "rebuilt" }
  | { kind: "head_start" | "bank_return" | "debit_accepted" }
  | { kind: "settled"; outcome: string };

/** Long enough to batch a burst into one insert. It is also all that a kill -9 can lose. */
const FLUSH_DELAY_MS = 25;
/** While the database is down, entries wait in memory. Past this, the oldest are dropped. */
const MAX_WAITING_ENTRIES = 10_000;
/** Retries cost a client nothing, and must not be a way to fill the disk. Outcomes still go in. */
const MAX_ENTRIES_PER_PAYMENT = 1_000;

interface Entry {
  subject: { paymentId: string } | ScopedKey;
  event: TimelineEvent;
  atMs: number;
  /** Orders the entries of one millisecond. */
  sequence: number;
}

type Row = ReturnType<typeof rowOf>;

function rowOf({ subject, event, atMs, sequence }: Entry) {
  const id = timeOrderedId({ msecs: atMs, seq: sequence % 2 ** 31 });
  return { ...subject, id, at: new Date(atMs), event };
}

/**
 * What happened to each payment, for people to read. No decision rests on it, so it is written
 * behind the request and adds nothing to a customer's wait.
 */
export function createTimeline(db: Database, log: Logger) {
  let waiting: Entry[] = [];
  let unwritten: Row[] = [];
  let sequence = 0;
  let lastFlush = Promise.resolve();
  let isFlushScheduled = false;

  function add(subject: Entry["subject"], event: TimelineEvent): void {
    waiting.push({ subject, event, atMs: Date.now(), sequence: sequence++ });
    if (isFlushScheduled) return;
    isFlushScheduled = true;
    lastFlush = Promise.all([lastFlush, sleep(FLUSH_DELAY_MS)]).then(flush);
  }

  async function flush(): Promise<void> {
    const batch = [...unwritten, ...waiting.map(rowOf)];
    waiting = [];
    unwritten = [];
    isFlushScheduled = false;
    try {
      await insert(db, batch);
    } catch (err) {
      log.warn({ err }, "Could not write the timeline");
      unwritten = batch.slice(-MAX_WAITING_ENTRIES);
    }
  }

  return {
    record(paymentId: string, event: TimelineEvent): void {
      const { kind, ...details } = event;
      log.info({ paymentId, ...details }, kind);
      count("payment_events", { kind, outcome: "outcome" in event ? event.outcome : undefined });
      add({ paymentId }, event);
    },

    /** For the middleware, which knows keys and not payments. A key with no payment is skipped. */
    recordForKey({ customerId, key }: ScopedKey, kind: "takeover" | "replay"): void {
      add({ customerId, key }, { kind, key });
    },

    /** Resolves after the next flush, whether or not that succeeds. */
    flushed: () => lastFlush,
  };
}

export type Timeline = ReturnType<typeof createTimeline>;

function insert(db: Database, batch: Row[]) {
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
