import { setTimeout as sleep } from "node:timers/promises";
import type Stripe from "stripe";
import { BoundedLog } from "../controls/bounded-log";
import { isLoopbackUrl, postEvent } from "./post-event";

// Stripe's sandbox also retries three times, but over hours.
const RETRY_DELAYS_MS = [100, 400, 1600];
// Long enough for `next dev` to compile the receiving route.
const TIMEOUT_MS = 10_000;
const EARLY_WAIT_MS = 2000;
const REORDER_WAIT_MS = 500;

export type Fate = "deliver" | "lose" | "repeat" | "reorder" | "early";

export type WebhookSettings = {
  /** A function is asked again at each try, so that it can spread them over several servers. */
  url: string | (() => string);
  fate?: (event: Stripe.Event) => Fate;
  retryDelaysMs?: number[];
  timeoutMs?: number;
};

/** One try. `status` is 0 if nothing answered. */
export type Delivery = { eventId: string; type: string; status: number };

export class Webhooks {
  readonly deliveries = new BoundedLog<Delivery>();
  private settings: WebhookSettings | null = null;
  private readonly pending = new Set<Promise<unknown>>();
  /** Ends the wait of each reordered event, by the id of its object. */
  private readonly heldBack = new Map<string, Set<() => void>>();

  constructor(
    private readonly countFault: (fate: Fate) => void,
    private readonly closed: AbortSignal,
  ) {}

  configure(settings: WebhookSettings | null): void {
    if (typeof settings?.url === "string" && !isLoopbackUrl(settings.url)) {
      throw new TypeError(`Webhooks go only to http URLs on loopback, not to ${settings.url}`);
    }
    this.settings = settings;
  }

  /** Starts the deliveries. Resolves once the early ones are answered, or have taken too long. */
  async publish(events: Stripe.Event[]): Promise<void> {
    const early: Promise<void>[] = [];
    for (const event of events) {
      if (!this.settings) return;
      const fate = this.settings.fate?.(event) ?? "deliver";
      if (fate !== "deliver") this.countFault(fate);
      if (fate === "lose") continue;
      const firstTry = this.track(this.send(event, fate));
      if (fate === "early") early.push(firstTry);
    }
    if (early.length > 0)
      await this.waitAtMost(EARLY_WAIT_MS, (end) => Promise.all(early).then(end));
  }

  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private async send(event: Stripe.Event, fate: Fate): Promise<void> {
    const objectId = (event.data.object as { id: string }).id;
    const overtaken = [...(this.heldBack.get(objectId) ?? [])];
    if (fate === "reorder") await this.holdBack(objectId);
    await this.tryDelivery(event, 0);
    for (const release of overtaken) release();
    if (fate === "repeat") await this.tryDelivery(event, 0);
  }

  private async holdBack(objectId: string): Promise<void> {
    const waiting = this.heldBack.get(objectId) ?? new Set();
    this.heldBack.set(objectId, waiting);
    let release = () => {};
    await this.waitAtMost(REORDER_WAIT_MS, (end) => {
      release = end;
      waiting.add(release);
    });
    waiting.delete(release);
    if (waiting.size === 0) this.heldBack.delete(objectId);
  }

  /** Resolves after this try. Retries go on behind it. */
  private async tryDelivery(event: Stripe.Event, retries: number): Promise<void> {
    if (!this.settings || this.closed.aborted) return;
    const { url, timeoutMs = TIMEOUT_MS, retryDelaysMs = RETRY_DELAYS_MS } = this.settings;
    const status = await postEvent(resolveUrl(url), event, timeoutMs, this.closed);
    this.deliveries.add({ eventId: event.id, type: event.type, status });
    const delayMs = retryDelaysMs[retries];
    if ((status >= 200 && status < 300) || delayMs === undefined) return;
    this.track(this.waitAtMost(delayMs).then(() => this.tryDelivery(event, retries + 1)));
  }

  /** Waits until the time is up, `end` is called or the simulator closes, and leaves no timer. */
  private async waitAtMost(ms: number, start?: (end: () => void) => void): Promise<void> {
    if (this.closed.aborted) return;
    const wait = new AbortController();
    const end = () => wait.abort();
    this.closed.addEventListener("abort", end);
    start?.(end);
    await sleep(ms, undefined, { signal: wait.signal }).catch(() => {});
    this.closed.removeEventListener("abort", end);
  }

  private track(task: Promise<void>): Promise<void> {
    const tracked = task.finally(() => this.pending.delete(tracked));
    this.pending.add(tracked);
    return tracked;
  }
}

/** A function that has no server to offer counts as a failed try. */
function resolveUrl(url: WebhookSettings["url"]): string {
  try {
    return typeof url === "string" ? url : url();
  } catch {
    return "";
  }
}
