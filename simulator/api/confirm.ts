import type Stripe from "stripe";
import type { Account, TokenRecord } from "../state/account";
import { fittingTypes } from "./amounts";
import { recordAttempt } from "./attempts";
import { startVisit } from "./bank-visits";
import { ApiError, invalidRequest } from "./errors";
import type { Context } from "./events";
import { type Intent, isFinal, retrieveIntent, saveIntent, unexpectedState } from "./intents";
import { meansNamed } from "./means";
import { type MethodType, rulesOf } from "./method-types";
import { charge, failAttempt, startDebit } from "./outcomes";
import type { ConfirmParams } from "./params";
import { createPaymentMethod, meansBehind, resolvePaymentMethod } from "./payment-methods";
import { findUsableToken, spendToken } from "./tokens";

export type ChallengeResult = "pass" | "fail";

export function confirmIntent(context: Context, id: string, params: ConfirmParams): Intent {
  const { account } = context;
  const current = retrieveIntent(account, id);
  if (isFinal(current) || current.status === "processing")
    throw unexpectedState(current, "confirm");

  const tokenId = params.confirmation_token;
  const record = tokenId ? findUsableToken(account, tokenId) : undefined;
  const intent = withConfirmParams(context, current, params, record?.token);
  checkConfirmable(intent, params, record?.token);

  const paymentMethod = choosePaymentMethod(account, intent, params, record);
  const { type, challenge } = meansBehind(account, paymentMethod);
  checkType(intent, type);
  if (record) spendToken(account, record, id);

  const trying = { ...intent, payment_method: paymentMethod, last_payment_error: null };
  const returnUrl = params.return_url ?? record?.token.return_url ?? null;
  const attempt = recordAttempt(account, trying, returnUrl);
  const { flow } = rulesOf(type);
  if (flow === "redirect" || needsMicrodeposits(account, trying, type)) {
    return startVisit(context, trying, attempt);
  }
  if (flow === "debit") return startDebit(context, trying);
  if (challenge) return startChallenge(context, trying);
  const result = charge(context, trying);
  const error = result.last_payment_error;
  if (error) throw new ApiError(402, { message: "", ...error, payment_intent: result });
  return result;
}

/** The customer's part of 3-D Secure. A pass charges the card with no word from the server. */
export function completeChallenge(context: Context, id: string, result: ChallengeResult): Intent {
  const intent = retrieveIntent(context.account, id);
  if (intent.next_action?.type !== "use_stripe_sdk") throw unexpectedState(intent, "authenticate");
  if (result === "pass") return charge(context, intent);
  return failAttempt(context, intent, {
    type: "invalid_request_error",
    code: "payment_intent_authentication_failure",
    message: "The payment method failed authentication. Provide a new one to try again.",
  });
}

function withConfirmParams(
  { settings }: Context,
  intent: Intent,
  params: ConfirmParams,
  token?: Stripe.ConfirmationToken,
): Intent {
  const allowedTypes = params.allowed_payment_method_types;
  return {
    ...intent,
    ...(allowedTypes && {
      allowed_payment_method_types: allowedTypes,
      payment_method_types: fittingTypes(
        intent.amount,
        intent.currency,
        settings.activeAmong(allowedTypes),
      ),
      automatic_payment_methods: null,
    }),
    capture_method: params.capture_method ?? intent.capture_method,
    excluded_payment_method_types:
      params.excluded_payment_method_types ?? intent.excluded_payment_method_types,
    payment_method_options: params.payment_method_options ?? intent.payment_method_options,
    receipt_email: params.receipt_email ?? intent.receipt_email,
    setup_future_usage: params.setup_future_usage ?? intent.setup_future_usage,
    shipping: params.shipping ?? token?.shipping ?? intent.shipping,
  };
}

function checkConfirmable(intent: Intent, params: ConfirmParams, token?: Stripe.ConfirmationToken) {
  const types = intent.payment_method_types;
  const automatic = intent.automatic_payment_methods;
  const mayRedirect = automatic?.enabled
    ? automatic.allow_redirects !== "never"
    : types.some((type) => type !== "card");
  if (mayRedirect && !params.return_url && !token?.return_url) {
    throw invalidRequest(
      "This PaymentIntent accepts payment methods that may redirect your customer, so you must " +
        "provide a return_url, or set automatic_payment_methods[allow_redirects] to never.",
      { param: "return_url" },
    );
  }
  if (token && token.setup_future_usage !== intent.setup_future_usage) {
    throw invalidRequest("setup_future_usage does not match the ConfirmationToken's.", {
      param: "setup_future_usage",
    });
  }
}

function choosePaymentMethod(
  account: Account,
  intent: Intent,
  params: ConfirmParams,
  record?: TokenRecord,
): string {
  if (record) return createPaymentMethod(account, meansNamed(record.means), record.details);
  if (params.payment_method)
    return resolvePaymentMethod(account, params.payment_method, intent.customer);
  const id = intent.payment_method;
  if (typeof id !== "string") {
    throw invalidRequest("You cannot confirm this PaymentIntent without a payment method.", {
      code: "payment_intent_unexpected_state",
      payment_intent: retrieveIntent(account, intent.id),
    });
  }
  // A saved method may have been detached since the intent was given it.
  return account.attachments.get(id) ? resolvePaymentMethod(account, id, intent.customer) : id;
}

function checkType(intent: Intent, type: MethodType): void {
  const isExcluded = intent.excluded_payment_method_types?.some((it) => it === type);
  if (isExcluded || !intent.payment_method_types.includes(type)) {
    throw invalidRequest(`This PaymentIntent does not accept the payment method type ${type}.`, {
      code: "payment_intent_incompatible_payment_method",
    });
  }
  if (intent.setup_future_usage && rulesOf(type).flow === "redirect") {
    throw invalidRequest(`The simulator does not model saving a method of type ${type}.`, {
      param: "setup_future_usage",
    });
  }
}

/** A saved account was verified when it was first used. */
function needsMicrodeposits(account: Account, intent: Intent, type: MethodType): boolean {
  if (type !== "us_bank_account" || account.attachments.get(String(intent.payment_method))) {
    return false;
  }
  return intent.payment_method_options?.us_bank_account?.verification_method !== "instant";
}

function startChallenge(context: Context, intent: Intent): Intent {
  return saveIntent(context, "requires_action", {
    ...intent,
    status: "requires_action",
    next_action: { type: "use_stripe_sdk", use_stripe_sdk: { type: "stripe_3ds2_fingerprint" } },
  });
}
