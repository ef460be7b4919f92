import { newId } from "../ids";
import type { Context } from "./events";
import { type Intent, saveIntent } from "./intents";
import { meansBehind, retrievePaymentMethod, saveMethodOf } from "./payment-methods";

export type Failure = NonNullable<Intent["last_payment_error"]>;

/** Charges at once, unless the method is a card that declines. */
export function charge(context: Context, intent: Intent): Intent {
  const { type, decline } = meansBehind(context.account, String(intent.payment_method));
  const id = newId(type === "card" ? "ch" : "py");
  const attempt = { ...intent, latest_charge: id };
  if (decline) return failAttempt(context, attempt, { type: "card_error", ...decline, charge: id });
  return succeed(context, attempt);
}

/** The only place where money arrives. It does so under the intent's `latest_charge`. */
export function succeed(context: Context, intent: Intent): Intent {
  const { amount, currency, metadata } = intent;
  const id = String(intent.latest_charge);
  context.account.charges.put({ id, intentId: intent.id, amount, currency, metadata });
  saveMethodOf(context, intent);
  return saveIntent(context, "succeeded", {
    ...intent,
    status: "succeeded",
    amount_received: amount,
    next_action: null,
  });
}

export function startDebit(context: Context, intent: Intent): Intent {
  saveMethodOf(context, intent);
  return saveIntent(context, "processing", {
    ...intent,
    status: "processing",
    latest_charge: newId("py"),
    next_action: null,
  });
}

export function failAttempt(context: Context, intent: Intent, failure: Failure): Intent {
  const method = retrievePaymentMethod(context.account, String(intent.payment_method));
  return saveIntent(context, "payment_failed", {
    ...intent,
    status: "requires_payment_method",
    payment_method: null,
    next_action: null,
    last_payment_error: { ...failure, payment_method: method },
  });
}
