import type Stripe from "stripe";
import { typeLastTried } from "./attempts";
import { openLostDispute } from "./disputes";
import { invalidRequest } from "./errors";
import type { Context } from "./events";
import { type Intent, retrieveIntent } from "./intents";
import { rulesOf } from "./method-types";
import { failAttempt, succeed } from "./outcomes";

export type DebitOutcome = "succeeded" | "failed";

/** The bank's answer to a debit. An intent that is not processing stays as it is. */
export function settleDebit(context: Context, id: string, outcome: DebitOutcome): Intent {
  const intent = retrieveIntent(context.account, id);
  if (intent.status !== "processing") return intent;
  if (outcome === "succeeded") return succeed(context, intent);
  return failAttempt(context, intent, {
    type: "card_error",
    code: "insufficient_funds",
    message: "The customer's account has insufficient funds to cover this payment.",
    charge: String(intent.latest_charge),
  });
}

/** The bank takes back a debit that had succeeded, refunded or not. It can do so only once. */
export function returnDebit(context: Context, id: string): Stripe.Dispute {
  const type = typeLastTried(context.account, id);
  if (!type || rulesOf(type).flow !== "debit") throw invalidRequest(`${id} is not a debit.`);
  const [earlier] = context.account.disputes.group(id).all;
  return earlier ?? openLostDispute(context, id, "insufficient_funds");
}
