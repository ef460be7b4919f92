import { setTimeout as sleep } from "node:timers/promises";
import { eq, inArray } from "drizzle-orm";
import { unavailable } from "../refusal";
import { plainError, readBody } from "../runtime/http";
import { inSpan } from "../runtime/telemetry";
import type { StripeEvent } from "../stripe/event";
import { raiseAlarm } from "./alarms";
import { applyEvent, findPaymentOf } from "./apply-event";
import { type Clock, readClock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { stripeEvents } from "./schema";

const MAX_WEBHOOK_KILOBYTES = 1_000;
/** Keeps a long catch-up to ten pages a second, well inside Stripe's limit for one endpoint. */
const REST_BETWEEN_PAGES_MS = 100;

/** Shorter than the time between two turns, so that two instances do not read the same pages. */
const CATCH_UP_LIMIT_MS = 10_000;
/** An event can appear in the list a little after newer ones have. */
const OVERLAP_SECONDS = 60;
/** While one event is retried, all newer ones are listed again and again. */
const GIVE_UP_AFTER_MS = 3_600_000;

/** Times are Stripe's, in seconds. The list is newest first, so `since` moves only at its end. */
export interface EventCursor {
  since: number;
  after?: string;
  newest?: number;
  oldestFailed?: { id: string; created: number };
  /** The event that holds `since` back, and when it first did so, on the database's clock. */
  stuck?: { id: string; sinceMs: number };
}

/** Stripe's events, whether it sends them or we fetch them. Each is only a hint to look again. */
export function createEvents(deps: PaymentDependencies) {
  const { db, stripe, log, timeline } = deps;

  /** True once the event's consequences are committed, or if it has none. */
  async function handle(event: StripeEvent, kind: "webhook" | "listed_event"): Promise<boolean> {
    const clock = await deps.sweep();
    const [payment, timesHandled] = await Promise.all([
      findPaymentOf(deps, event),
      db.$count(stripeEvents, eq(stripeEvents.id, event.id)),
    ]);
    if (payment === undefined) return true;
    const isRepeat = timesHandled > 0;
    if (payment)
      timeline.record(payment.id, { kind, eventId: event.id, type: event.type, isRepeat });
    if (isRepeat) return true;

    if (!(await applyEvent(deps, event, payment, clock))) return false;
    await db.insert(stripeEvents).values({ id: event.id }).onConflictDoNothing();
    return true;
  }

  async function withoutHandled(events: StripeEvent[]): Promise<StripeEvent[]> {
    const ids = events.map((event) => event.id);
    const rows = await db.select().from(stripeEvents).where(inArray(stripeEvents.id, ids));
    const handled = new Set(rows.map((row) => row.id));
    return events.filter((event) => !handled.has(event.id));
  }

  /** False if the event should be retried. */
  async function handleListed(event: StripeEvent, { stuck }: EventCursor, clock: Clock) {
    const isHandled = await handle(event, "listed_event").catch((err) => {
      log.error({ err, eventId: event.id }, "A listed event failed");
      return false;
    });
    // Not by the event's age: after a long outage, every event would get only one try.
    const isHopeless =
      stuck?.id === event.id && clock().getTime() - stuck.sinceMs > GIVE_UP_AFTER_MS;
    if (isHandled || !isHopeless) return isHandled;
    const message = `Stripe's event ${event.id} (${event.type}) could not be handled. Resend it from Stripe's dashboard.`;
    await raiseAlarm(deps, { kind: "event_failed", subject: event.id, message });
    return true;
  }

  return {
    /** Any answer but a 2xx makes Stripe send the event again. */
    async receiveWebhook(request: Request): Promise<Response> {
      try {
        const body = await readBody(request, MAX_WEBHOOK_KILOBYTES);
        const clock = await readClock(db);
        const event = stripe.readWebhook(body, request.headers.get("stripe-signature"), clock());
        const isHandled =
          !event || (await inSpan("webhook", { type: event.type }, () => handle(event, "webhook")));
        if (!isHandled) throw unavailable();
        return new Response("Received.");
      } catch (error) {
        return plainError(log, error);
      }
    },

    /** Handles listed events until a time limit, and returns the cursor to continue from. */
    async catchUp(cursor: EventCursor): Promise<EventCursor> {
      const deadline = performance.now() + CATCH_UP_LIMIT_MS;
      const clock = await readClock(db);
      let { after, newest = cursor.since, oldestFailed } = cursor;
      do {
        const page = await stripe.listEvents(cursor.since - OVERLAP_SECONDS, after);
        // A refusal means that Stripe no longer has the event that marked our page.
        if (page.kind === "refused") return { since: cursor.since };
        if (page.kind !== "ok") break;
        newest = Math.max(newest, ...page.value.items.map((event) => event.created));
        for (const event of await withoutHandled(page.value.items)) {
          if (await handleListed(event, cursor, clock)) continue;
          oldestFailed = { id: event.id, created: event.created };
        }
        after = page.value.next;
        if (!after) return oldestFailed ? cursorAt(oldestFailed, cursor, clock) : { since: newest };
        await sleep(REST_BETWEEN_PAGES_MS);
      } while (performance.now() < deadline);
      return { ...cursor, after, newest, oldestFailed };
    },
  };
}

function cursorAt(
  { id, created }: { id: string; created: number },
  { stuck }: EventCursor,
  clock: Clock,
): EventCursor {
  return { since: created, stuck: stuck?.id === id ? stuck : { id, sinceMs: clock().getTime() } };
}
