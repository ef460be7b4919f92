import { newId } from "../ids";
import { lastAttempt } from "./attempts";
import type { Context } from "./events";
import { type Intent, retrieveIntent, unexpectedState } from "./intents";
import { meansNamed } from "./means";
import { succeed } from "./outcomes";
import { createPaymentMethod } from "./payment-methods";

/** What Stripe says cannot happen, so that a shop's alarm can be tested. */
export function chargeLate(context: Context, id: string): Intent {
  const { account } = context;
  const intent = retrieveIntent(account, id);
  if (intent.status === "succeeded") return intent;
  if (intent.status !== "canceled") throw unexpectedState(intent, "make a late charge on");
  const attempt = lastAttempt(account, id);
  return succeed(context, {
    ...intent,
    canceled_at: null,
    cancellation_reason: null,
    latest_charge: newId(attempt && attempt.type !== "card" ? "py" : "ch"),
    payment_method: attempt?.paymentMethodId ?? createPaymentMethod(account, meansNamed("card")),
  });
}
