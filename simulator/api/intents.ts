import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account } from "../state/account";
import { fittingTypes } from "./amounts";
import { retrieveCustomer } from "./customers";
import { type ApiError, invalidRequest, noSuch } from "./errors";
import { type Context, recordEvent } from "./events";
import type { CancelParams, CreateParams } from "./params";
import { resolvePaymentMethod } from "./payment-methods";

export type Intent = Stripe.PaymentIntent;
type IntentChange =
  "created" | "requires_action" | "processing" | "succeeded" | "payment_failed" | "canceled";

export function createIntent(context: Context, params: CreateParams): Intent {
  const { account, settings } = context;
  const allowedTypes = params.allowed_payment_method_types ?? null;
  const activeTypes = allowedTypes ? settings.activeAmong(allowedTypes) : undefined;
  const types = fittingTypes(params.amount, params.currency, activeTypes);
  const customer = params.customer
    ? retrieveCustomer(account, params.customer, "customer").id
    : null;
  const id = newId("pi");
  const paymentMethod = params.payment_method
    ? resolvePaymentMethod(account, params.payment_method, customer)
    : null;
  return saveIntent(context, "created", {
    id,
    object: "payment_intent",
    allowed_payment_method_types: allowedTypes,
    amount: params.amount,
    amount_capturable: 0,
    amount_received: 0,
    application: null,
    application_fee_amount: null,
    automatic_payment_methods: allowedTypes
      ? null
      : (params.automatic_payment_methods ?? { enabled: true, allow_redirects: "always" }),
    canceled_at: null,
    cancellation_reason: null,
    capture_method: params.capture_method ?? "automatic_async",
    client_secret: newId(`${id}_secret`),
    confirmation_method: "automatic",
    created: account.nowSeconds(),
    currency: params.currency,
    customer,
    customer_account: null,
    description: params.description ?? null,
    excluded_payment_method_types: params.excluded_payment_method_types ?? null,
    last_payment_error: null,
    latest_charge: null,
    livemode: false,
    managed_payments: null,
    metadata: params.metadata ?? {},
    next_action: null,
    on_behalf_of: null,
    payment_method: paymentMethod,
    payment_method_configuration_details: null,
    payment_method_options: params.payment_method_options ?? null,
    payment_method_types: types,
    payment_record: null,
    processing: null,
    receipt_email: params.receipt_email ?? null,
    review: null,
    setup_future_usage: params.setup_future_usage ?? null,
    shipping: params.shipping ?? null,
    source: null,
    statement_descriptor: null,
    statement_descriptor_suffix: params.statement_descriptor_suffix ?? null,
    status: paymentMethod ? "requires_confirmation" : "requires_payment_method",
    transfer_group: params.transfer_group ?? null,
  });
}

export function retrieveIntent(account: Account, id: string, param?: string): Intent {
  const intent = account.intents.get(id);
  if (!intent) throw noSuch("payment_intent", id, param);
  return intent;
}

export function retrieveIntentBySecret(account: Account, clientSecret: string): Intent {
  const [id = ""] = clientSecret.split("_secret_");
  const intent = retrieveIntent(account, id);
  if (intent.client_secret !== clientSecret) {
    throw invalidRequest("The client_secret does not match this PaymentIntent.", {
      code: "payment_intent_invalid_parameter",
      param: "client_secret",
    });
  }
  return intent;
}

export function cancelIntent(context: Context, id: string, params: CancelParams): Intent {
  const intent = retrieveIntent(context.account, id);
  if (!isCancelable(context, intent)) throw unexpectedState(intent, "cancel");
  return saveIntent(context, "canceled", {
    ...intent,
    status: "canceled",
    canceled_at: context.account.nowSeconds(),
    cancellation_reason: params.cancellation_reason ?? null,
    // A caller that needs the reason for a decline must read it before it cancels.
    last_payment_error: null,
    next_action: null,
  });
}

function isCancelable({ settings }: Context, intent: Intent): boolean {
  if (isFinal(intent) || settings.takeCancelRefusal(intent.id)) return false;
  if (intent.next_action?.type === "redirect_to_url") return !settings.refusesRedirectCancels;
  return intent.status !== "processing" || settings.areDebitsCancelable;
}

export function isFinal(intent: Intent): boolean {
  return intent.status === "succeeded" || intent.status === "canceled";
}

export function saveIntent(context: Context, change: IntentChange, intent: Intent): Intent {
  context.account.intents.put(intent);
  recordEvent(context, `payment_intent.${change}`, intent);
  return intent;
}

export function unexpectedState(intent: Intent, verb: string): ApiError {
  return invalidRequest(
    `You cannot ${verb} this PaymentIntent because it has a status of ${intent.status}.`,
    { code: "payment_intent_unexpected_state", payment_intent: intent },
  );
}
