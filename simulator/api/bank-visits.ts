import type { Account, Attempt } from "../state/account";
import { lastAttempt } from "./attempts";
import { invalidRequest } from "./errors";
import type { Context, Standing } from "./events";
import { type Intent, isFinal, retrieveIntent, saveIntent, unexpectedState } from "./intents";
import { chargeLate } from "./late-charge";
import { rulesOf } from "./method-types";
import { charge, type Failure, failAttempt, startDebit } from "./outcomes";

export type BankAnswer = "approve" | "refuse" | "expire";
export type RedirectStatus = "succeeded" | "pending" | "failed";

const MICRODEPOSIT_DELAY_SECONDS = 2 * 24 * 60 * 60;

const isDebit = (attempt: Attempt) => rulesOf(attempt.type).flow === "debit";

/** Sends the customer to the bank page: to approve a redirect, or to verify an ACH account. */
export function startVisit(context: Context, intent: Intent, attempt: Attempt): Intent {
  const { account, settings } = context;
  account.attempts.put({ ...attempt, visit: "open" });
  const url = `${settings.bankBase(attempt.returnUrl)}/bank/${attempt.id}`;
  const next_action: Intent["next_action"] = isDebit(attempt)
    ? {
        type: "verify_with_microdeposits",
        verify_with_microdeposits: {
          arrival_date: account.nowSeconds() + MICRODEPOSIT_DELAY_SECONDS,
          hosted_verification_url: url,
          microdeposit_type: "descriptor_code",
        },
      }
    : { type: "redirect_to_url", redirect_to_url: { url, return_url: attempt.returnUrl } };
  const waiting: Intent = { ...intent, status: "requires_action", next_action };
  return saveIntent(context, "requires_action", waiting);
}

/** False once the intent was canceled, or confirmed again with another method. */
function isAwaited(account: Account, { id, intentId }: Attempt): boolean {
  const isWaiting = retrieveIntent(account, intentId).status === "requires_action";
  return isWaiting && lastAttempt(account, intentId)?.id === id;
}

/** A bank that has not heard of a cancel goes on asking its customer. */
export function canBeApproved({ account, settings }: Standing, attempt: Attempt): boolean {
  if (attempt.visit !== "open") return false;
  const takesLateApprovals = settings.debitsSilently || settings.chargesCanceled;
  return isAwaited(account, attempt) || (takesLateApprovals && !isDebit(attempt));
}

export function answerBank(context: Context, intentId: string, answer: BankAnswer): Intent {
  const intent = retrieveIntent(context.account, intentId);
  const attempt = context.account.attempts.group(intentId).all.findLast(({ visit }) => visit);
  if (attempt) return endVisit(context, attempt, answer);
  if (isFinal(intent)) return intent;
  throw unexpectedState(intent, "answer at the bank for");
}

/** The customer has approved, and the bank has yet to tell Stripe. */
export function approveUnreported({ account }: Context, attempt: Attempt): void {
  if (attempt.visit === "open") account.attempts.put({ ...attempt, visit: "approved" });
}

/** Stripe hears the bank's answer. Only the first counts. */
export function endVisit(context: Context, attempt: Attempt, answer: BankAnswer): Intent {
  const { account, settings } = context;
  const intent = retrieveIntent(account, attempt.intentId);
  if (attempt.visit === "ended") return intent;
  account.attempts.put({ ...attempt, visit: "ended" });
  if (isAwaited(account, attempt)) {
    if (answer !== "approve") return failAttempt(context, intent, failureOf(attempt, answer));
    return isDebit(attempt) ? startDebit(context, intent) : charge(context, intent);
  }
  if (answer !== "approve" || isDebit(attempt)) return intent;
  if (settings.chargesCanceled && intent.status === "canceled") {
    return chargeLate(context, intent.id);
  }
  if (!settings.debitsSilently) return intent;
  const { id, intentId, type } = attempt;
  account.silentDebits.put({
    id,
    intentId,
    type,
    amount: intent.amount,
    currency: intent.currency,
  });
  return intent;
}

function failureOf(attempt: Attempt, answer: "refuse" | "expire"): Failure {
  const type = "invalid_request_error";
  if (isDebit(attempt)) {
    const reason = answer === "expire" ? "timeout" : "attempts_exceeded";
    const code = `payment_method_microdeposit_verification_${reason}`;
    return { type, code, message: "The bank account was not verified." };
  }
  if (answer === "expire") {
    const message = "The customer did not approve the payment in time.";
    return { type, code: "payment_intent_payment_attempt_expired", message };
  }
  const message = "The customer did not approve the payment.";
  if (attempt.type !== "klarna") {
    return { type, code: "payment_intent_payment_attempt_failed", message };
  }
  return { type: "card_error", code: "payment_method_customer_decline", message };
}

/** Where the bank sends the customer. By default the status is that of the intent now. */
export function returnUrlFor(account: Account, attempt: Attempt, status?: RedirectStatus): string {
  if (!attempt.returnUrl) throw invalidRequest(`${attempt.intentId} has no return_url.`);
  const intent = retrieveIntent(account, attempt.intentId);
  const url = new URL(attempt.returnUrl);
  url.searchParams.set("payment_intent", intent.id);
  url.searchParams.set("payment_intent_client_secret", String(intent.client_secret));
  url.searchParams.set("redirect_status", status ?? redirectStatusOf(intent));
  return url.href;
}

export function returnUrlOf(account: Account, intentId: string, status?: RedirectStatus): string {
  const attempt = lastAttempt(account, intentId);
  if (!attempt) throw invalidRequest(`${intentId} has not been confirmed.`);
  return returnUrlFor(account, attempt, status);
}

function redirectStatusOf({ status }: Intent): RedirectStatus {
  if (status === "succeeded") return "succeeded";
  return status === "requires_action" || status === "processing" ? "pending" : "failed";
}
