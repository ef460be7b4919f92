import { newId } from "../ids";
import type { Account, Attempt } from "../state/account";
import type { Intent } from "./intents";
import type { MethodType } from "./method-types";
import { meansBehind } from "./payment-methods";

export function recordAttempt(account: Account, intent: Intent, returnUrl: string | null): Attempt {
  const paymentMethodId = String(intent.payment_method);
  const { type } = meansBehind(account, paymentMethodId);
  const attempt = { id: newId("attempt"), intentId: intent.id, type, paymentMethodId, returnUrl };
  account.attempts.put(attempt);
  return attempt;
}

export function lastAttempt(account: Account, intentId: string): Attempt | undefined {
  return account.attempts.group(intentId).all.at(-1);
}

export function typeLastTried(account: Account, intentId: string): MethodType | undefined {
  const attempt = lastAttempt(account, intentId);
  if (attempt) return attempt.type;
  // A state file from 0.3.0 has no attempts, and only cards.
  const intent = account.intents.get(intentId);
  const wasTried = intent?.latest_charge || intent?.next_action || intent?.last_payment_error;
  return wasTried ? "card" : undefined;
}
