import { setMaxListeners } from "node:events";
import { type ChallengeResult, completeChallenge } from "./api/confirm";
import {
  closeDispute,
  type DisputeOpening,
  type DisputeOutcome,
  moveFunds,
  openDispute,
} from "./api/disputes";
import type { Context } from "./api/events";
import { refundParams } from "./api/params";
import { parseParams } from "./api/parse-params";
import { testCard } from "./api/payment-methods";
import { createRefund, type RefundOutcome, settleRefund } from "./api/refunds";
import { cardNumbered } from "./api/test-cards";
import { createToken } from "./api/tokens";
import { startBank } from "./bank";
import { type Fault, Faults } from "./controls/faults";
import type { HoldOptions } from "./controls/holds";
import { RateLimiter } from "./controls/rate-limiter";
import { PUBLISHABLE_KEY, SECRET_KEY, WEBHOOK_SECRET } from "./credentials";
import { Pipeline } from "./http/pipeline";
import { listen } from "./http/server";
import { Account } from "./state/account";
import { type WebhookSettings, Webhooks } from "./webhooks/webhooks";

export type { Endpoint } from "./api/routes";
export type { Effect, Fault } from "./controls/faults";
export type { LoggedRequest } from "./controls/request-log";
export type { Charge } from "./state/account";
export type { Delivery, Fate, WebhookSettings } from "./webhooks/webhooks";

const DEFAULT_LATER_MS = 3000;

export type SimulatorOptions = {
  /** A free port by default. */
  port?: number;
  /** Keeps the account across restarts. For one process at a time. */
  stateFile?: string;
  latencyMs?: number;
  /** When a test card's refund settles or its dispute opens. 3000 by default; null is never. */
  laterMs?: number | null;
  /** Requests a second to each endpoint. Off by default. */
  rateLimit?: number | null;
  webhooks?: WebhookSettings | null;
};

export type Simulator = Awaited<ReturnType<typeof startSimulator>>;

/** Starts a local Stripe on 127.0.0.1. See docs/simulator.md. */
export async function startSimulator(options: SimulatorOptions = {}) {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const faults = new Faults();
  const webhooks = new Webhooks((fate) => faults.count(fate), closing.signal);
  webhooks.configure(options.webhooks ?? null);
  const account = new Account(options.stateFile);
  const pipeline = new Pipeline(account, faults, webhooks, closing.signal);
  pipeline.latencyMs = options.latencyMs ?? 0;
  pipeline.limiter = new RateLimiter(options.rateLimit ?? null);
  const server = await listen(pipeline, options.port ?? 0);

  function change<T>(work: (context: Context) => T): T {
    const result = work({ account, request: { id: null, idempotency_key: null } });
    void webhooks.publish(account.commit());
    return result;
  }

  const { laterMs = DEFAULT_LATER_MS } = options;
  if (laterMs !== null) startBank(account, change, laterMs, closing.signal);

  return {
    url: server.url,
    secretKey: SECRET_KEY,
    publishableKey: PUBLISHABLE_KEY,
    webhookSecret: WEBHOOK_SECRET,

    /** Takes a test card's number or its `pm_card_…` name. */
    createToken: (card = "4242424242424242") =>
      change(() => createToken(account, cardNumbered(card) ?? testCard(card)).id),
    completeChallenge: (intentId: string, result: ChallengeResult) =>
      change((context) => completeChallenge(context, intentId, result)),

    /** Refunds all that is left, unless given an amount. */
    refundInDashboard(intentId: string, amount?: number) {
      const params = parseParams(refundParams, {
        payment_intent: intentId,
        amount: amount?.toString(),
      });
      return change((context) => createRefund(context, params));
    },
    settleRefund: (refundId: string, outcome: RefundOutcome) =>
      change((context) => settleRefund(context, refundId, outcome)),
    openDispute: (intentId: string, opening?: DisputeOpening) =>
      change((context) => openDispute(context, intentId, opening)),
    closeDispute: (disputeId: string, outcome: DisputeOutcome, reinstated?: number) =>
      change((context) => closeDispute(context, disputeId, outcome, reinstated)),
    moveDisputedFunds: (disputeId: string, amount: number) =>
      change((context) => moveFunds(context, disputeId, amount)),

    /** Successful charges only. Like the other lists here, oldest first. */
    charges: () => [...account.charges.all],
    intents: () => [...account.intents.all],
    refunds: () => [...account.refunds.all],
    disputes: () => [...account.disputes.all],
    events: () => [...account.events.all],
    requests: () => pipeline.log.list(),

    setLatency(ms: number) {
      pipeline.latencyMs = ms;
    },
    setRateLimit(perSecond: number | null) {
      pipeline.limiter = new RateLimiter(perSecond);
    },
    /** Makes the secret key a restricted one, or with null a whole one again. */
    restrictKey(permissions: string[] | null) {
      pipeline.permissions = permissions;
    },
    /** As when test data is deleted in the Dashboard. Not saved in the state file. */
    erase: (intentId: string) => change(() => account.erase(intentId)),
    advanceClock: (ms: number) => change(() => account.advanceClock(ms)),
    addFault: (fault: Fault) => faults.add(fault),
    clearFaults: () => faults.clear(),
    faultCounts: () => faults.counts(),
    hold: (hold: HoldOptions) => pipeline.holds.add(hold),

    setWebhooks: (settings: WebhookSettings | null) => webhooks.configure(settings),
    deliveries: () => webhooks.deliveries.list(),
    webhooksSettled: () => webhooks.settled(),

    async close() {
      closing.abort();
      await Promise.all([server.close(), webhooks.settled()]);
    },
  };
}
