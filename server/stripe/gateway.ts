import { randomUUID } from "node:crypto";
import pTimeout from "p-timeout";
import Stripe from "stripe";
import { Refusal } from "../refusal";
import type { StripeConfig } from "../runtime/config";
import { toDispute } from "./dispute";
import { LISTED_EVENT_TYPES, type StripeEvent, toEvent } from "./event";
import { type IntentParams, toIntent } from "./intent";
import { packRecord } from "./metadata";
import { type Outcome, outcomeOfError } from "./outcome";
import { toRefund } from "./refund";
import { toSavedMethod } from "./saved-method";

/** Short of the browser's 15 s, so that a silent connection is given up within one of its tries. */
const CALL_TIMEOUT_MS = 10_000;

export function createStripeGateway(config: StripeConfig) {
  const sdk = createSdk(config);
  const { paymentIntents, confirmationTokens, customers, paymentMethods } = sdk.v1;
  const { events, refunds, disputes } = sdk.v1;
  const callForIntent = (request: Promise<Stripe.Response<Stripe.PaymentIntent>>) =>
    call(request, "payment_intent", toIntent);

  return {
    createIntent: (paymentId: string, params: Pick<IntentParams, "create">) =>
      callForIntent(
        paymentIntents.create(params.create, { idempotencyKey: `payment_${paymentId}` }),
      ),

    confirmIntent: (paymentId: string, intentId: string, params: IntentParams) =>
      callForIntent(
        paymentIntents.confirm(intentId, params.confirm, {
          idempotencyKey: `payment_${paymentId}_confirm`,
        }),
      ),

    /** A fresh key each time: canceling twice is harmless, and a stored 500 would block it. */
    cancelIntent: (paymentId: string, intentId: string) =>
      callForIntent(
        paymentIntents.cancel(
          intentId,
          {},
          { idempotencyKey: `payment_${paymentId}_cancel_${randomUUID()}` },
        ),
      ),

    retrieveIntent: (intentId: string) => callForIntent(paymentIntents.retrieve(intentId)),

    /** The id of the intent that a token was used for, if any. Only a 404 shows that it is no token. */
    async findTokenUse(tokenId: string): Promise<Outcome<string | null>> {
      const request = confirmationTokens.retrieve(tokenId);
      const outcome = await call(request, "confirmation_token", (it) => it.payment_intent);
      const isMissing = outcome.kind === "refused" && outcome.error.code === "resource_missing";
      if (!isMissing) return outcome;
      return { kind: "ok", value: null, isReplay: false, requestId: outcome.requestId };
    },

    /** The type of a token's method, which a used token still shows. */
    readTokenMethod: (tokenId: string) =>
      call(
        confirmationTokens.retrieve(tokenId),
        "confirmation_token",
        (it) => it.payment_method_preview?.type,
      ),

    /** Under a key and parameters that never change, so that racing requests make one. */
    createCustomer: (id: string, params: Stripe.CustomerCreateParams) =>
      call(
        customers.create(params, { idempotencyKey: `customer_${id}` }),
        "customer",
        (it) => it.id,
      ),

    /** The newest 100, which is one page. */
    listSavedMethods: (customerId: string) =>
      call(customers.listPaymentMethods(customerId, pageAfter()), "list", toPage(toSavedMethod)),

    retrieveMethod: (methodId: string) =>
      call(paymentMethods.retrieve(methodId), "payment_method", toSavedMethod),

    detachMethod: (methodId: string) =>
      call(paymentMethods.detach(methodId), "payment_method", toSavedMethod),

    createRefund: (refundId: string, intentId: string, amount: number, record: object = {}) =>
      call(
        refunds.create(
          {
            ...{ payment_intent: intentId, amount },
            metadata: { refund_id: refundId, ...packRecord(record) },
          },
          { idempotencyKey: `refund_${refundId}` },
        ),
        "refund",
        toRefund,
      ),

    /** All that is left of a charge. That cannot be refunded twice, so a fresh key is safe. */
    refundInFull: (intentId: string) =>
      call(
        refunds.create({ payment_intent: intentId }, { idempotencyKey: `refund_${randomUUID()}` }),
        "refund",
        toRefund,
      ),

    /** One intent's refunds, or without `intentId` the whole account's. */
    listRefunds: (after?: string, intentId?: string, sinceSeconds?: number) =>
      call(
        refunds.list({ ...pageAfter(after, sinceSeconds), payment_intent: intentId }),
        "list",
        toPage(toRefund),
      ),

    retrieveRefund: (refundId: string) => call(refunds.retrieve(refundId), "refund", toRefund),

    retrieveDispute: (disputeId: string) =>
      call(disputes.retrieve(disputeId), "dispute", toDispute),

    /** One page, which is more than a payment can have. */
    listDisputes: (intentId: string) =>
      call(disputes.list({ ...pageAfter(), payment_intent: intentId }), "list", toPage(toDispute)),

    listIntents: (after?: string, sinceSeconds?: number) =>
      call(paymentIntents.list(pageAfter(after, sinceSeconds)), "list", toPage(toIntent)),

    listEvents: (sinceSeconds: number, after?: string, moreTypes: StripeEvent["type"][] = []) =>
      call(
        events.list({
          ...pageAfter(after, sinceSeconds),
          types: [...LISTED_EVENT_TYPES, ...moreTypes],
        }),
        "list",
        toPage(toEvent),
      ),

    /** Throws a 400 unless Stripe signed exactly this body, in the last five minutes. */
    readWebhook(body: string, signature: string | null, now: Date): StripeEvent | undefined {
      const signed = [body, signature ?? "", config.webhookSecret ?? ""] as const;
      try {
        return toEvent(sdk.webhooks.constructEvent(...signed, undefined, undefined, now.getTime()));
      } catch {
        throw new Refusal(
          "BAD_REQUEST",
          "This is not a snapshot event with a fresh signature by STRIPE_WEBHOOK_SECRET.",
          { reason: "bad_signature" },
        );
      }
    },
  };
}

export type StripeGateway = ReturnType<typeof createStripeGateway>;

/** Newest first. `next` is absent on the last page. */
export interface Page<Item> {
  items: Item[];
  next: string | undefined;
}

const pageAfter = (id?: string, sinceSeconds?: number) => ({
  limit: 100,
  starting_after: id,
  created: sinceSeconds === undefined ? undefined : { gte: sinceSeconds },
});

function toPage<Raw extends { id: string }, Item>(pick: (raw: Raw) => Item | undefined) {
  return (list: Stripe.ApiList<Raw>): Page<Item> => ({
    items: list.data.flatMap((raw) => pick(raw) ?? []),
    next: list.has_more ? list.data.at(-1)?.id : undefined,
  });
}

function createSdk({ secretKey, apiUrl }: StripeConfig): Stripe {
  const url = apiUrl ? new URL(apiUrl) : undefined;
  const isPlain = url?.protocol === "http:";
  return new Stripe(secretKey, {
    // The caller decides what to do after each outcome, which is rarely to send the same again.
    maxNetworkRetries: 0,
    timeout: CALL_TIMEOUT_MS,
    telemetry: false,
    ...(url && {
      protocol: isPlain ? "http" : "https",
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: url.port || (isPlain ? 80 : 443),
    }),
  });
}

async function call<Reply extends { object: string }, Value>(
  request: Promise<Stripe.Response<Reply>>,
  expectedObject: Reply["object"],
  pick: (reply: Reply) => Value,
): Promise<Outcome<Value>> {
  try {
    // The SDK's own timeout measures silence, so a trickling reply would outlast it.
    const reply = await pTimeout(request, { milliseconds: CALL_TIMEOUT_MS });
    const { requestId, headers } = reply.lastResponse;
    // The SDK takes any JSON without an `error` key for a success, a gateway's 503 included.
    if (reply.object !== expectedObject) return { kind: "unknown", cause: "Foreign reply" };
    const isReplay = headers["idempotent-replayed"] === "true";
    return { kind: "ok", value: pick(reply), isReplay, requestId };
  } catch (error) {
    return outcomeOfError(error);
  }
}

export type StripeCall = Exclude<keyof StripeGateway, "readWebhook">;

/** What a restricted key needs for each call, by Stripe's names. Write includes read. */
export const PERMISSIONS: Record<StripeCall, string> = {
  createIntent: "payment_intent_write",
  confirmIntent: "payment_intent_write",
  cancelIntent: "payment_intent_write",
  retrieveIntent: "payment_intent_write",
  listIntents: "payment_intent_write",
  findTokenUse: "confirmation_token_read",
  readTokenMethod: "confirmation_token_read",
  createCustomer: "customer_write",
  listSavedMethods: "payment_method_write",
  retrieveMethod: "payment_method_write",
  detachMethod: "payment_method_write",
  createRefund: "charge_write",
  refundInFull: "charge_write",
  listRefunds: "charge_write",
  retrieveRefund: "charge_write",
  retrieveDispute: "dispute_read",
  listDisputes: "dispute_read",
  listEvents: "event_read",
};
