import type Stripe from "stripe";
import type { MethodType } from "../api/method-types";
import { Collection } from "./collection";
import { type Change, Journal } from "./journal";

const KEY_LIFETIME_MS = 24 * 60 * 60 * 1000;
const EVENT_LIFETIME_SECONDS = 30 * 24 * 60 * 60;

export type Charge = {
  id: string;
  intentId: string;
  amount: number;
  currency: string;
  metadata: Stripe.Metadata;
};

export type MethodDetails = Pick<
  Stripe.PaymentMethod,
  "type" | "allow_redisplay" | "billing_details" | MethodType
>;

/** `means` names a test card, a test account or a type, so that no number is ever kept. */
export type TokenRecord = {
  id: string;
  token: Stripe.ConfirmationToken;
  means: string;
  details?: MethodDetails;
};
export type PaymentMethodRecord = {
  id: string;
  means: string;
  created: number;
  /** Absent if no token described it. */
  details?: MethodDetails;
};

/** A saved method, under the PaymentMethod's id. */
export type Attachment = { id: string; customerId: string; created: number; isDetached: boolean };

/** One confirmation. The intent forgets its method and return_url when that fails. */
export type Attempt = {
  id: string;
  intentId: string;
  type: MethodType;
  paymentMethodId: string;
  returnUrl: string | null;
  /** Set if the customer was sent to the bank. While `approved`, Stripe does not know yet. */
  visit?: "open" | "approved" | "ended";
};

/** Money that a bank took for a canceled intent and gave back, unseen by the shop. */
export type SilentDebit = Pick<Attempt, "id" | "intentId" | "type"> &
  Pick<Charge, "amount" | "currency">;

export type StoredReply = {
  /** The idempotency key. */
  id: string;
  path: string;
  paramsDigest: string;
  requestId: string;
  storedAtMs: number;
  status: number;
  body: string;
};

/** Everything that one Stripe account remembers, and its clock. */
export class Account {
  private readonly collections = new Map<string, Collection<{ id: string }>>();
  private readonly journal: Journal | undefined;
  private unsaved: Change[] = [];
  private committedEventCount = 0;
  private readonly listeners: ((event: Stripe.Event) => void)[] = [];

  readonly intents = this.collection<Stripe.PaymentIntent>("intents");
  readonly paymentMethods = this.collection<PaymentMethodRecord>("paymentMethods");
  readonly customers = this.collection<Stripe.Customer>("customers");
  readonly attachments = this.collection<Attachment>("attachments", (it) => it.customerId);
  readonly attempts = this.collection<Attempt>("attempts", (it) => it.intentId);
  readonly silentDebits = this.collection<SilentDebit>("silentDebits");
  readonly tokens = this.collection<TokenRecord>("tokens");
  readonly charges = this.collection<Charge>("charges");
  readonly refunds = this.collection<Stripe.Refund>("refunds", intentIdOf);
  readonly disputes = this.collection<Stripe.Dispute>("disputes", intentIdOf);
  readonly events = this.collection<Stripe.Event>("events");
  readonly replies = this.collection<StoredReply>("replies");
  private readonly clock = this.collection<{ id: "offset"; ms: number }>("clock");

  constructor(stateFile?: string) {
    if (!stateFile) return;
    this.journal = new Journal(stateFile);
    for (const [name, record] of this.journal.read()) {
      this.collections.get(name)?.put(upgraded(name, record));
    }
    this.replies.keepOnly((reply) => !this.hasExpired(reply));
    this.events.keepOnly(({ created }) => this.nowSeconds() - created <= EVENT_LIFETIME_SECONDS);
    this.unsaved = [];
    this.committedEventCount = this.events.all.length;
    // Drops superseded and expired records, and a last line that a crash left unfinished.
    this.journal.replaceWith(
      [...this.collections].flatMap(([name, { all }]) => all.map((r): Change => [name, r])),
    );
  }

  nowMs(): number {
    return Date.now() + this.clockOffsetMs();
  }

  nowSeconds(): number {
    return Math.floor(this.nowMs() / 1000);
  }

  advanceClock(ms: number): void {
    // Lists are searched on the assumption that `created` never decreases.
    if (!Number.isFinite(ms) || ms < 0) throw new RangeError("The clock only moves forward.");
    this.clock.put({ id: "offset", ms: this.clockOffsetMs() + ms });
  }

  erase(intentId: string): void {
    this.intents.keepOnly(({ id }) => id !== intentId);
    this.attempts.keepOnly((attempt) => attempt.intentId !== intentId);
    this.charges.keepOnly((charge) => charge.intentId !== intentId);
    this.refunds.keepOnly((refund) => intentIdOf(refund) !== intentId);
    this.disputes.keepOnly((dispute) => intentIdOf(dispute) !== intentId);
  }

  hasExpired(reply: StoredReply): boolean {
    return this.nowMs() - reply.storedAtMs >= KEY_LIFETIME_MS;
  }

  /** The listener hears of each event once it is saved. */
  onEvent(listener: (event: Stripe.Event) => void): void {
    this.listeners.push(listener);
  }

  /** Saves all changes since the last commit as one unit, and returns the events among them. */
  commit(): Stripe.Event[] {
    if (this.unsaved.length > 0) this.journal?.append(this.unsaved);
    this.unsaved = [];
    const events = this.events.all.slice(this.committedEventCount);
    this.committedEventCount += events.length;
    for (const listener of this.listeners) events.forEach(listener);
    return events;
  }

  private clockOffsetMs(): number {
    return this.clock.get("offset")?.ms ?? 0;
  }

  private collection<T extends { id: string }>(
    name: string,
    groupOf?: (record: T) => string,
  ): Collection<T> {
    const collection = new Collection<T>((record) => this.unsaved.push([name, record]), groupOf);
    this.collections.set(name, collection as unknown as Collection<{ id: string }>);
    return collection;
  }
}

/** Version 0.3.0 knew only cards, and wrote `card` for `means`. */
function upgraded(collection: string, record: { id: string; card?: string }) {
  const { card, ...rest } = record;
  if (card === undefined) return record;
  return { ...rest, means: card, ...(collection === "paymentMethods" && { created: 0 }) };
}

export function intentIdOf(record: Stripe.Refund | Stripe.Dispute): string {
  return String(record.payment_intent);
}
