import { setMaxListeners } from "node:events";
import { typeLastTried } from "./api/attempts";
import { answerBank, type BankAnswer, type RedirectStatus, returnUrlOf } from "./api/bank-visits";
import { type ChallengeResult, completeChallenge } from "./api/confirm";
import { type DebitOutcome, returnDebit, settleDebit } from "./api/debits";
import {
  closeDispute,
  type DisputeOpening,
  type DisputeOutcome,
  moveFunds,
  openDispute,
} from "./api/disputes";
import type { Context } from "./api/events";
import { chargeLate } from "./api/late-charge";
import { findMeans } from "./api/means";
import type { MethodType } from "./api/method-types";
import { refundParams, type TokenOptions } from "./api/params";
import { parseParams } from "./api/parse-params";
import { retrievePaymentMethod } from "./api/payment-methods";
import { createRefund, type RefundOutcome, settleRefund } from "./api/refunds";
import type { DebitFate } from "./api/test-accounts";
import { createToken } from "./api/tokens";
import { startBank } from "./bank/later";
import { createBankSite } from "./bank/site";
import { type Fault, Faults } from "./controls/faults";
import type { HoldOptions } from "./controls/holds";
import { RateLimiter } from "./controls/rate-limiter";
import { Settings } from "./controls/settings";
import { PUBLISHABLE_KEY, SECRET_KEY, WEBHOOK_SECRET } from "./credentials";
import { Pipeline } from "./http/pipeline";
import { listen } from "./http/server";
import { Account } from "./state/account";
import { type WebhookSettings, Webhooks } from "./webhooks/webhooks";

export type { MethodType } from "./api/method-types";
export type { Endpoint } from "./api/routes";
export type { Effect, Fault } from "./controls/faults";
export type { LoggedRequest } from "./controls/request-log";
export type { Charge, SilentDebit } from "./state/account";
export type { Delivery, Fate, WebhookSettings } from "./webhooks/webhooks";

const DEFAULT_LATER_MS = 3000;

export type SimulatorOptions = {
  /** A free port by default. */
  port?: number;
  /** Keeps the account across restarts. For one process at a time. */
  stateFile?: string;
  latencyMs?: number;
  /** When a debit or a refund settles, or a dispute opens. 3000 by default; null is never. */
  laterMs?: number | null;
  /** Requests a second to each endpoint. Off by default. */
  rateLimit?: number | null;
  webhooks?: WebhookSettings | null;
  /** Puts the bank page under this path of the `return_url`'s origin, where a relay must serve it. */
  bankPath?: string;
};

type TokenWishes = { setupFutureUsage?: TokenOptions["setup_future_usage"] };

export type Simulator = Awaited<ReturnType<typeof startSimulator>>;

/** Starts a local Stripe on 127.0.0.1. See docs/simulator.md. */
export async function startSimulator(options: SimulatorOptions = {}) {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const faults = new Faults();
  const webhooks = new Webhooks((fate) => faults.count(fate), closing.signal);
  webhooks.configure(options.webhooks ?? null);
  const account = new Account(options.stateFile);
  const settings = new Settings(options.bankPath);
  const pipeline = new Pipeline(account, settings, faults, webhooks, closing.signal);
  pipeline.latencyMs = options.latencyMs ?? 0;
  pipeline.limiter = new RateLimiter(options.rateLimit ?? null);

  function change<T>(work: (context: Context) => T): T {
    const result = work({ account, settings, request: { id: null, idempotency_key: null } });
    void webhooks.publish(account.commit());
    return result;
  }

  const { laterMs = DEFAULT_LATER_MS } = options;
  const bank = startBank({ account, settings }, change, laterMs, closing.signal);
  const bankSite = createBankSite({ account, settings }, change, bank);
  const server = await listen(pipeline, bankSite, options.port ?? 0).catch((error) => {
    closing.abort();
    throw error;
  });
  settings.ownUrl = server.url;

  return {
    url: server.url,
    secretKey: SECRET_KEY,
    publishableKey: PUBLISHABLE_KEY,
    webhookSecret: WEBHOOK_SECRET,

    /** Takes a type, a `pm_card_…` name, or the number of a test card or bank account. */
    createToken(means = "card", { setupFutureUsage }: TokenWishes = {}) {
      const wishes = { setup_future_usage: setupFutureUsage };
      return change(() => createToken(account, findMeans(means), wishes).id);
    },
    completeChallenge: (intentId: string, result: ChallengeResult) =>
      change((context) => completeChallenge(context, intentId, result)),
    answerBank: (intentId: string, answer: BankAnswer) =>
      change((context) => answerBank(context, intentId, answer)),
    returnUrlOf: (intentId: string, redirectStatus?: RedirectStatus) =>
      returnUrlOf(account, intentId, redirectStatus),

    settleDebit: (intentId: string, outcome: DebitOutcome) =>
      change((context) => settleDebit(context, intentId, outcome)),
    returnDebit: (intentId: string) => change((context) => returnDebit(context, intentId)),
    /** Overrides what each test account does after `laterMs`, also for debits now processing. */
    setDebitFate(fate: DebitFate | null) {
      settings.debitFate = fate;
      bank.watchDebits();
    },
    setDebitsCancelable(areCancelable: boolean) {
      settings.areDebitsCancelable = areCancelable;
    },
    refuseCancels(intentId: string, times = 1) {
      settings.cancelRefusals.set(intentId, times);
    },
    setRedirectsCancelable(areCancelable: boolean) {
      settings.refusesRedirectCancels = !areCancelable;
    },
    chargeLate: (intentId: string) => change((context) => chargeLate(context, intentId)),
    /** On by default. While off, the bank turns away the approval of a canceled intent. */
    setSilentDebits(isOn: boolean) {
      settings.debitsSilently = isOn;
    },
    /** While on, approving a canceled intent at the bank charges it. */
    setLateCharges(isOn: boolean) {
      settings.chargesCanceled = isOn;
    },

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
    customers: () => [...account.customers.all],
    /** Those that were ever saved. One that has been detached has no `customer`. */
    paymentMethods: () =>
      account.attachments.all.map(({ id }) => retrievePaymentMethod(account, id)),
    silentDebits: () => [...account.silentDebits.all],
    methodOf: (intentId: string) => typeLastTried(account, intentId),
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
    setInactiveTypes(types: MethodType[]) {
      settings.inactiveTypes = types;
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
