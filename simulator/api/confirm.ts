import type Stripe from "stripe";
import { newId } from "../ids";
import { ApiError, invalidRequest } from "./errors";
import type { Context } from "./events";
import { type Intent, isFinal, retrieveIntent, saveIntent, unexpectedState } from "./intents";
import type { ConfirmParams } from "./params";
import { cardBehind, createPaymentMethod } from "./payment-methods";
import { findUsableToken, spendToken } from "./tokens";

export type ChallengeResult = "pass" | "fail";

export function confirmIntent(context: Context, id: string, params: ConfirmParams): Intent {
  const { account } = context;
  const current = retrieveIntent(account, id);
  if (isFinal(current)) throw unexpectedState(current, "confirm");

  const tokenId = params.confirmation_token;
  const record = tokenId ? findUsableToken(account, tokenId) : undefined;
  const intent = withConfirmParams(current, params, record?.token);
  checkConfirmable(intent, params, record?.token);

  const cardName = record?.card ?? params.payment_method;
  const paymentMethod = cardName ? createPaymentMethod(account, cardName) : intent.payment_method;
  if (typeof paymentMethod !== "string") {
    throw invalidRequest("You cannot confirm this PaymentIntent without a payment method.", {
      code: "payment_intent_unexpected_state",
      payment_intent: current,
    });
  }
  if (record) spendToken(account, record, id);

  const attempt = { ...intent, payment_method: paymentMethod, last_payment_error: null };
  if (cardBehind(account, paymentMethod).challenge) return startChallenge(context, attempt);
  const result = charge(context, attempt);
  const error = result.last_payment_error;
  if (error) throw new ApiError(402, { message: "", ...error, payment_intent: result });
  return result;
}

/** The customer's part of 3-D Secure. A pass charges the card with no word from the server. */
export function completeChallenge(context: Context, id: string, result: ChallengeResult): Intent {
  const intent = retrieveIntent(context.account, id);
  if (intent.status !== "requires_action") throw unexpectedState(intent, "authenticate");
  if (result === "pass") return charge(context, intent);
  return failAttempt(context, intent, {
    type: "invalid_request_error",
    code: "payment_intent_authentication_failure",
    message: "The payment method failed authentication. Provide a new one to try again.",
  });
}

function withConfirmParams(
  intent: Intent,
  params: ConfirmParams,
  token?: Stripe.ConfirmationToken,
): Intent {
  const allowedTypes = params.allowed_payment_method_types;
  return {
    ...intent,
    ...(allowedTypes && {
      allowed_payment_method_types: allowedTypes,
      payment_method_types: allowedTypes,
      automatic_payment_methods: null,
    }),
    capture_method: params.capture_method ?? intent.capture_method,
    excluded_payment_method_types:
      params.excluded_payment_method_types ?? intent.excluded_payment_method_types,
    receipt_email: params.receipt_email ?? intent.receipt_email,
    setup_future_usage: params.setup_future_usage ?? intent.setup_future_usage,
    shipping: params.shipping ?? token?.shipping ?? intent.shipping,
  };
}

function checkConfirmable(intent: Intent, params: ConfirmParams, token?: Stripe.ConfirmationToken) {
  const types = intent.payment_method_types;
  if (!types.includes("card") || intent.excluded_payment_method_types?.includes("card")) {
    throw invalidRequest("This PaymentIntent does not accept cards.", {
      code: "payment_intent_incompatible_payment_method",
    });
  }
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

function startChallenge(context: Context, intent: Intent): Intent {
  return saveIntent(context, "requires_action", {
    ...intent,
    status: "requires_action",
    next_action: { type: "use_stripe_sdk", use_stripe_sdk: { type: "stripe_3ds2_fingerprint" } },
  });
}

function charge(context: Context, intent: Intent): Intent {
  const id = newId("ch");
  const attempt = { ...intent, latest_charge: id, next_action: null };
  const { decline } = cardBehind(context.account, String(intent.payment_method));
  if (decline) return failAttempt(context, attempt, { type: "card_error", ...decline, charge: id });

  const { amount, currency, metadata } = intent;
  context.account.charges.put({ id, intentId: intent.id, amount, currency, metadata });
  return saveIntent(context, "succeeded", {
    ...attempt,
    status: "succeeded",
    amount_received: amount,
  });
}

function failAttempt(context: Context, intent: Intent, error: Intent["last_payment_error"]) {
  return saveIntent(context, "payment_failed", {
    ...intent,
    status: "requires_payment_method",
    payment_method: null,
    next_action: null,
    last_payment_error: error,
  });
}
