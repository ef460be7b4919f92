import type { z } from "zod";
import { completeChallenge, confirmIntent } from "./confirm";
import { createCustomer } from "./customers";
import { retrieveDispute } from "./disputes";
import { type Context, listEvents } from "./events";
import { cancelIntent, createIntent, retrieveIntent, retrieveIntentBySecret } from "./intents";
import { listByPayment } from "./list-by-payment";
import { listPage } from "./lists";
import { testPaymentMethod } from "./means";
import * as schemas from "./params";
import { parseParams, type RawParams } from "./parse-params";
import { detachPaymentMethod, listPaymentMethods, retrievePaymentMethod } from "./payment-methods";
import { createRefund, retrieveRefund } from "./refunds";
import { tokenize } from "./tokenize";
import { createToken, retrieveToken } from "./tokens";

export type Endpoint =
  | "create_intent"
  | "confirm_intent"
  | "cancel_intent"
  | "retrieve_intent"
  | "list_intents"
  | "create_refund"
  | "retrieve_refund"
  | "list_refunds"
  | "retrieve_dispute"
  | "list_disputes"
  | "create_token"
  | "retrieve_token"
  | "create_customer"
  | "list_payment_methods"
  | "retrieve_payment_method"
  | "detach_payment_method"
  | "list_events"
  | "retrieve_challenge"
  | "complete_challenge";

/** Synchronous, so that no other request can see or save half of it. */
export type Work = (context: Context) => object;

export type Route = {
  endpoint: Endpoint;
  /** The browser stands for Stripe.js and holds the publishable key. */
  caller: "server" | "browser";
  /** Validation is apart from the work because only the work's errors are stored under a key. */
  validate(params: RawParams): Work;
};

function define<T>(
  caller: Route["caller"],
  endpoint: Endpoint,
  request: string,
  schema: z.ZodType<T>,
  work: (context: Context, params: T, id: string) => object,
) {
  const pattern = new RegExp(`^${request.replace(":id", "([^/]+)")}$`);
  return (requestLine: string): Route | undefined => {
    const match = pattern.exec(requestLine);
    if (!match) return undefined;
    const validate = (raw: RawParams): Work => {
      const params = parseParams(schema, raw);
      return (context) => work(context, params, match[1] ?? "");
    };
    return { endpoint, caller, validate };
  };
}

const ROUTES = [
  define(
    "server",
    "create_intent",
    "POST /v1/payment_intents",
    schemas.createParams,
    (context, params) => {
      const intent = createIntent(context, params);
      if (!params.confirm) return intent;
      return confirmIntent(context, intent.id, { ...params, payment_method: undefined });
    },
  ),
  define(
    "server",
    "confirm_intent",
    "POST /v1/payment_intents/:id/confirm",
    schemas.confirmParams,
    (context, params, id) => confirmIntent(context, id, params),
  ),
  define(
    "server",
    "cancel_intent",
    "POST /v1/payment_intents/:id/cancel",
    schemas.cancelParams,
    (context, params, id) => cancelIntent(context, id, params),
  ),
  define(
    "server",
    "retrieve_intent",
    "GET /v1/payment_intents/:id",
    schemas.noParams,
    ({ account }, _params, id) => retrieveIntent(account, id),
  ),
  define(
    "server",
    "list_intents",
    "GET /v1/payment_intents",
    schemas.listParams,
    ({ account }, params) => listPage(account.intents, "/v1/payment_intents", params),
  ),
  define("server", "create_refund", "POST /v1/refunds", schemas.refundParams, createRefund),
  define(
    "server",
    "retrieve_refund",
    "GET /v1/refunds/:id",
    schemas.noParams,
    ({ account }, _params, id) => retrieveRefund(account, id),
  ),
  define(
    "server",
    "list_refunds",
    "GET /v1/refunds",
    schemas.paymentListParams,
    ({ account }, params) => listByPayment(account, "refunds", params),
  ),
  define(
    "server",
    "retrieve_dispute",
    "GET /v1/disputes/:id",
    schemas.noParams,
    ({ account }, _params, id) => retrieveDispute(account, id),
  ),
  define(
    "server",
    "list_disputes",
    "GET /v1/disputes",
    schemas.paymentListParams,
    ({ account }, params) => listByPayment(account, "disputes", params),
  ),
  define(
    "server",
    "create_token",
    "POST /v1/test_helpers/confirmation_tokens",
    schemas.testTokenParams,
    ({ account }, { payment_method = "", payment_method_data: data, ...options }) =>
      data
        ? tokenize(account, data, options)
        : createToken(account, testPaymentMethod(payment_method), options),
  ),
  define(
    "server",
    "retrieve_token",
    "GET /v1/confirmation_tokens/:id",
    schemas.noParams,
    ({ account }, _params, id) => retrieveToken(account, id),
  ),
  define("server", "create_customer", "POST /v1/customers", schemas.customerParams, createCustomer),
  define(
    "server",
    "list_payment_methods",
    "GET /v1/customers/:id/payment_methods",
    schemas.methodListParams,
    ({ account }, params, id) => listPaymentMethods(account, id, params),
  ),
  define(
    "server",
    "retrieve_payment_method",
    "GET /v1/payment_methods/:id",
    schemas.noParams,
    ({ account }, _params, id) => retrievePaymentMethod(account, id),
  ),
  define(
    "server",
    "detach_payment_method",
    "POST /v1/payment_methods/:id/detach",
    schemas.noParams,
    (context, _params, id) => detachPaymentMethod(context, id),
  ),
  define("server", "list_events", "GET /v1/events", schemas.eventListParams, listEvents),
  define(
    "browser",
    "create_token",
    "POST /v1/confirmation_tokens",
    schemas.browserTokenParams,
    ({ account }, params) => tokenize(account, params.payment_method_data, params),
  ),
  define(
    "browser",
    "retrieve_challenge",
    "POST /v1/3ds/retrieve",
    schemas.challengeParams,
    ({ account }, params) => retrieveIntentBySecret(account, params.client_secret),
  ),
  define(
    "browser",
    "complete_challenge",
    "POST /v1/3ds/complete",
    schemas.challengeResultParams,
    (context, params) => {
      const { id } = retrieveIntentBySecret(context.account, params.client_secret);
      return completeChallenge(context, id, params.result);
    },
  ),
];

export function findRoute(method: string, path: string): Route | undefined {
  return ROUTES.map((match) => match(`${method} ${path}`)).find((route) => route !== undefined);
}
