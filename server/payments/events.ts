import { setTimeout as sleep } from "node:timers/promises";
import { eq, inArray } from "drizzle-orm";
import { plainError, readBody } from "../http";
import { unavailable } from "../refusal";
import type { StripeEvent } from "../stripe/event";
import { inSpan } from "../telemetry";
import { applyEvent, findPaymentOf } from "./apply-event";
import type { PaymentDependencies } from "./dependencies";
import { stripeEvents } from "./schema";

const MAX_WEBHOOK_KILOBYTES = 1_000;
/** Keeps a long catch-up to ten pages a second, well inside Stripe's limit for one endpoint. */
const REST_BETWEEN_PAGES_MS = 100;

/** Stripe's events, whether it sends them or we fetch them. Each is only a hint to look again. */
export function createEvents(deps: PaymentDependencies) {
  const { db, stripe, log, timeline } = deps;

  /** True once the event's consequences are committed, or if it has none. */
  async function handle(event: StripeEvent, kind: "webhook" | "listed_event"): Promise<boolean> {
    const [payment, timesHandled] = await Promise.all([
      findPaymentOf(deps, event),
      db.$count(stripeEvents, eq(stripeEvents.id, event.id)),
    ]);
    if (payment === undefined) return true;
    const isRepeat = timesHandled > 0;
    if (payment)
      timeline.record(payment.id, { kind, eventId: event.id, type: event.type, isRepeat });
    if (isRepeat) return true;

    if (!(await applyEvent(deps, event, payment))) return false;
    await db.insert(stripeEvents).values({ id: event.id }).onConflictDoNothing();
    return true;
  }

  async function withoutHandled(events: StripeEvent[]): Promise<StripeEvent[]> {
    const ids = events.map((event) => event.id);
    const rows = await db.select().from(stripeEvents).where(inArray(stripeEvents.id, ids));
    const handled = new Set(rows.map((row) => row.id));
    return events.filter((event) => !handled.has(event.id));
  }

  return {
    /** Any answer but a 2xx makes Stripe send the event again. */
    async receiveWebhook(request: Request): Promise<Response> {
      try {
        const body = await readBody(request, MAX_WEBHOOK_KILOBYTES);
        const event = stripe.readWebhook(body, request.headers.get("stripe-signature"));
        const isHandled =
          !event || (await inSpan("webhook", { type: event.type }, () => handle(event, "webhook")));
        if (!isHandled) throw unavailable();
        return new Response("Received.");
      } catch (error) {
        return plainError(log, error);
      }
    },

    /**
     * Handles the events since a time, in seconds. Returns the time before which none is left to
     * handle, or undefined if the list could not be read to its end.
     */
    async catchUp(since: number): Promise<number | undefined> {
      let newest = since;
      let oldestFailed = Number.POSITIVE_INFINITY;
      for (let after: string | undefined; ; await sleep(REST_BETWEEN_PAGES_MS)) {
        const page = await stripe.listEvents(since, after);
        if (page.kind !== "ok") return undefined;
        newest = Math.max(newest, ...page.value.items.map((event) => event.created));
        for (const event of await withoutHandled(page.value.items)) {
          const isHandled = await handle(event, "listed_event").catch((err) => {
            log.error({ err, eventId: event.id }, "A listed event failed");
          });
          if (!isHandled) oldestFailed = Math.min(oldestFailed, event.created);
        }
        after = page.value.next;
        if (!after) return Math.min(newest, oldestFailed);
      }
    },
  };
}
