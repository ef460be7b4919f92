import { setTimeout as sleep } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import pTimeout from "p-timeout";
import { onlyRow } from "../db/sql";
import { databaseTimeMs } from "../payments/clock";
import { isSwept } from "../payments/installation";
import { installation } from "../payments/schema";
import type { Services } from "../services";
import type { StripeEvent } from "../stripe/event";
import { hasRecentPayment, IDLE_INTERVAL_MS, IDLE_TURN, READ_EVENTS_JOB } from "./read-events";
import { jobs } from "./schema";

/** Requests come in bursts, and the next may go to an instance that then crashes. */
const AWAKE_AFTER_REQUEST_MS = 30_000;
const CHECK_INTERVAL_MS = 1_000;
/** For pruning, the audit, and a dead instance's work that left no event at Stripe. */
const LONGEST_PAUSE_MS = 3_600_000;
const NEW_INTENT = "payment_intent.created";
const CLOCK_MARGIN_MS = 60_000;

/** Pauses the reconciler's jobs while they have nothing to do, so that the database can sleep. */
export function createIdlePause({ db, stripe, config }: Services, isWorking: () => boolean) {
  let lastRequestAt = performance.now();
  let paused: Promise<void> | undefined;
  let interrupt: AbortController | undefined;

  async function readState() {
    const isPending = sql<boolean>`not ${isSwept}
      or exists (select from payments where status = 'pending')
      or exists (select from payments where status = 'processing' and next_check_at < now() + interval '1 minute')
      or exists (select from head_starts)
      or exists (select from refunds where status = 'pending')
      or (${config.mail.transport !== "off"} and exists (select from mails where status = 'queued'))`;
    const untilNextReadMs = sql`coalesce((
      select extract(epoch from next_run_at - now()) * 1000 from jobs as turn
      where turn.name = case when ${hasRecentPayment} then ${READ_EVENTS_JOB} else ${IDLE_TURN} end
    ), 0)`.mapWith(Number);
    return onlyRow(
      await db
        .select({
          isPending,
          untilNextReadMs,
          isRecent: hasRecentPayment,
          cursor: jobs.cursor,
          nowMs: databaseTimeMs,
        })
        .from(installation)
        .leftJoin(jobs, eq(jobs.name, READ_EVENTS_JOB)),
    );
  }

  /** Resolves when a job may have work. Rejects when interrupted. */
  async function waitForWork(signal: AbortSignal): Promise<void> {
    const wait = (milliseconds: number) =>
      pTimeout(new Promise(() => {}), { milliseconds, message: false, signal });
    const { isPending, untilNextReadMs, isRecent, cursor, nowMs } = await readState();
    if (isPending || untilNextReadMs <= 0) return;
    const deadline = performance.now() + LONGEST_PAUSE_MS;
    await wait(untilNextReadMs);
    if (isRecent || !cursor || cursor.after || cursor.stuck) return;
    // An intent from after the look above may be that of an instance which has died.
    const isNews = ({ type, created }: StripeEvent) =>
      type !== NEW_INTENT || created * 1000 > nowMs - CLOCK_MARGIN_MS;
    // Stripe is asked about lost webhooks without the database, which is woken only for news.
    while (performance.now() < deadline) {
      const page = await stripe.listEvents(cursor.since + 1, undefined, [NEW_INTENT]);
      if (page.kind === "ok" && page.value.items.some(isNews)) return;
      await wait(IDLE_INTERVAL_MS);
    }
  }

  async function pause(): Promise<void> {
    interrupt = new AbortController();
    const { signal } = interrupt;
    // After a failure the jobs go on, and report it themselves.
    paused = pTimeout(waitForWork(signal), { milliseconds: Infinity, signal }).catch(() => {});
    await paused;
  }

  return {
    /** Resolves at once unless the jobs are paused. */
    untilResumed: () => paused,

    /** For each request that may leave work behind. */
    wake(): void {
      lastRequestAt = performance.now();
      interrupt?.abort();
    },

    async watch(stopping: AbortSignal): Promise<void> {
      stopping.addEventListener("abort", () => interrupt?.abort());
      while (!stopping.aborted) {
        // A job that is running could add work after the look for it.
        if (!isWorking() && performance.now() - lastRequestAt > AWAKE_AFTER_REQUEST_MS) {
          await pause();
        }
        await sleep(CHECK_INTERVAL_MS, undefined, { ref: false });
      }
    },
  };
}
