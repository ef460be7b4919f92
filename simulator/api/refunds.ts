import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account, Charge } from "../state/account";
import { checkStep } from "./amounts";
import {
  amountRefunded,
  chargeSnapshot,
  meansThatPaid,
  namedIntentId,
  successfulCharge,
} from "./charges";
import { invalidRequest, noSuch } from "./errors";
import { type Context, recordEvent } from "./events";
import { retrieveIntent } from "./intents";
import { rulesOf } from "./method-types";
import type { RefundParams } from "./params";

const DAY_SECONDS = 24 * 60 * 60;

export type RefundOutcome = "succeeded" | "failed";

export function createRefund(context: Context, params: RefundParams): Stripe.Refund {
  const { account } = context;
  const charge = successfulCharge(account, namedIntentId(account, params) ?? "", "refund");
  const amount = amountToRefund(account, charge, params.amount);
  const startsPending = meansThatPaid(account, charge.intentId).later === "refund_succeeds";
  const refund = saveRefund(context, "created", {
    id: newId("re"),
    object: "refund",
    amount,
    application: null,
    balance_transaction: null,
    charge: charge.id,
    created: account.nowSeconds(),
    currency: charge.currency,
    customer: null,
    customer_account: null,
    metadata: params.metadata ?? {},
    payment_intent: charge.intentId,
    payment_method: account.intents.get(charge.intentId)?.payment_method ?? null,
    ...(startsPending && { pending_reason: "processing" }),
    reason: params.reason ?? null,
    receipt_number: null,
    source_transfer_reversal: null,
    status: startsPending ? "pending" : "succeeded",
    transfer_reversal: null,
  });
  recordEvent(context, "charge.refunded", chargeSnapshot(account, charge));
  return refund;
}

export function retrieveRefund(account: Account, id: string): Stripe.Refund {
  const refund = account.refunds.get(id);
  if (!refund) throw noSuch("refund", id);
  return refund;
}

/** The bank's answer. Only failure is final: a refund that succeeded can still bounce. */
export function settleRefund(context: Context, id: string, status: RefundOutcome): Stripe.Refund {
  const { pending_reason: _, ...refund } = retrieveRefund(context.account, id);
  if (refund.status === status) return refund;
  if (refund.status === "failed") throw invalidRequest(`Refund ${id} has already failed.`);
  if (status === "succeeded") return saveRefund(context, "updated", { ...refund, status });
  const failed = { ...refund, status, failure_reason: "expired_or_canceled_card" };
  saveRefund(context, "updated", failed);
  recordEvent(context, "refund.failed", failed);
  return failed;
}

function amountToRefund(account: Account, charge: Charge, requested?: number): number {
  if (account.disputes.group(charge.intentId).all.some((it) => !it.is_charge_refundable)) {
    throw invalidRequest(`Charge ${charge.id} has been charged back, and cannot be refunded.`, {
      code: "charge_disputed",
    });
  }
  const left = charge.amount - amountRefunded(account, charge);
  if (left === 0) {
    throw invalidRequest(`Charge ${charge.id} has already been refunded.`, {
      code: "charge_already_refunded",
    });
  }
  const amount = requested ?? left;
  if (amount > left) {
    // Stripe sends no code here, so a client cannot be allowed to rely on one.
    const message = `Refund amount (${amount}) is greater than the unrefunded amount (${left}).`;
    throw invalidRequest(message, { param: "amount" });
  }
  checkStep(amount, charge.currency);
  checkMethodAllows(account, charge, amount);
  return amount;
}

function checkMethodAllows(account: Account, charge: Charge, amount: number): void {
  const { type } = meansThatPaid(account, charge.intentId);
  const { label, refundDays = Infinity, isRefundedOnlyInFull } = rulesOf(type);
  const ageSeconds = account.nowSeconds() - retrieveIntent(account, charge.intentId).created;
  if (ageSeconds > refundDays * DAY_SECONDS) {
    throw invalidRequest(`${label} payments can be refunded for only ${refundDays} days.`);
  }
  if (isRefundedOnlyInFull && amount !== charge.amount) {
    throw invalidRequest(`${label} payments can be refunded only in full.`, { param: "amount" });
  }
}

function saveRefund(context: Context, change: "created" | "updated", refund: Stripe.Refund) {
  context.account.refunds.put(refund);
  recordEvent(context, `refund.${change}`, refund);
  return refund;
}
