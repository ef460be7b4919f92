import assert from "node:assert/strict";
import { DAY_MS } from "@/server/books/period";
import type { EventCursor } from "@/server/payments/events";
import type { Backend } from "./fill";

const WEEK_MS = 7 * DAY_MS;
const BATCH_SIZE = 50;

/** The reads that reach the simulator during `work`. Its log keeps the last 100,000 requests. */
export async function readsDuring({ simulator }: Backend, work: () => Promise<unknown>) {
  const last = simulator.requests().at(-1) ?? assert.fail("Nothing has been paid yet");
  await work();
  const requests = simulator.requests();
  const start = requests.indexOf(last);
  assert(start >= 0, "The simulator's log has overflowed");
  return requests.slice(start + 1).filter((it) => it.method === "GET");
}

/** Handles every event at Stripe, as webhooks would have, and leaves the reconciler none to find. */
export async function handleEvents({ services: { events, pool } }: Backend): Promise<void> {
  const [job] = await pool`select cursor::text from jobs where name = 'read-events'`;
  let cursor: EventCursor = JSON.parse(job?.cursor ?? '{"since":0}');
  do cursor = await events.catchUp(cursor);
  while (cursor.after);
  await pool`update jobs set cursor = ${JSON.stringify(cursor)}::text::json where name = 'read-events'`;
}

/**
 * Jumps from each time that the debits come due to the next, so that no check is skipped. They are
 * checked without the reconciler's pacing, which would take hours. Its other jobs run once a jump.
 */
export async function passWeek(backend: Backend) {
  const { payments, pool } = backend.services;
  async function work() {
    for (let due = await payments.takeDueDebits(BATCH_SIZE); due.length > 0; ) {
      await Promise.all(due.map((check) => check()));
      due = await payments.takeDueDebits(BATCH_SIZE);
    }
    await backend.reconcile();
  }

  const week = { reads: 0, jumps: 0 };
  for (;;) {
    const [{ ageMs, dueInMs }] = await pool<[{ ageMs: number; dueInMs: number }]>`
      select (extract(epoch from now() - min(accepted_at)) * 1000)::float8 as "ageMs",
        ceil(extract(epoch from max(next_check_at) - now()) * 1000)::float8 as "dueInMs"
      from payments where status = 'processing'`;
    if (ageMs >= WEEK_MS) return week;
    await backend.passTime(dueInMs);
    week.reads += (await readsDuring(backend, work)).length;
    week.jumps++;
  }
}
