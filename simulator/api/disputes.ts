import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account } from "../state/account";
import { successfulCharge } from "./charges";
import { invalidRequest, noSuch } from "./errors";
import { type Context, recordEvent } from "./events";

export type DisputeOutcome = "won" | "lost";

export type DisputeOpening = {
  /** `prevented` is a dispute that ended before it became a chargeback. */
  status?: "needs_response" | "prevented";
  /** Whether its amount leaves the balance at once. True by default. */
  isWithdrawn?: boolean;
};

const RESPONSE_WINDOW_SECONDS = 7 * 24 * 60 * 60;

const NO_EVIDENCE: Stripe.Dispute.Evidence = {
  access_activity_log: null,
  appeal: null,
  billing_address: null,
  cancellation_policy: null,
  cancellation_policy_disclosure: null,
  cancellation_rebuttal: null,
  customer_communication: null,
  customer_email_address: null,
  customer_name: null,
  customer_purchase_ip: null,
  customer_signature: null,
  duplicate_charge_documentation: null,
  duplicate_charge_explanation: null,
  duplicate_charge_id: null,
  enhanced_evidence: {},
  product_description: null,
  receipt: null,
  refund_policy: null,
  refund_policy_disclosure: null,
  refund_refusal_explanation: null,
  service_date: null,
  service_documentation: null,
  shipping_address: null,
  shipping_carrier: null,
  shipping_date: null,
  shipping_documentation: null,
  shipping_tracking_number: null,
  uncategorized_file: null,
  uncategorized_text: null,
};

/** A chargeback of the whole charge: the bank takes no notice of refunds already made. */
export function openDispute(
  context: Context,
  intentId: string,
  { status = "needs_response", isWithdrawn = true }: DisputeOpening = {},
): Stripe.Dispute {
  const is_charge_refundable = status === "prevented" && !isWithdrawn;
  const opened = { ...newDispute(context, intentId), status, is_charge_refundable };
  return isWithdrawn ? saveWithdrawn(context, opened) : saveDispute(context, "created", opened);
}

/** A dispute that allows no response, which Stripe marks with a `due_by` of 0. */
export function openLostDispute(context: Context, intentId: string, reason: string) {
  const opened = newDispute(context, intentId);
  const evidence_details = { ...opened.evidence_details, due_by: 0 };
  const dispute = saveWithdrawn(context, { ...opened, status: "lost", reason, evidence_details });
  recordEvent(context, "charge.dispute.closed", dispute);
  return dispute;
}

function newDispute({ account }: Context, intentId: string): Stripe.Dispute {
  const charge = successfulCharge(account, intentId, "dispute");
  const created = account.nowSeconds();
  return {
    id: newId("du"),
    object: "dispute",
    amount: charge.amount,
    balance_transactions: [],
    charge: charge.id,
    created,
    currency: charge.currency,
    enhanced_eligibility_types: [],
    evidence: NO_EVIDENCE,
    evidence_details: {
      due_by: created + RESPONSE_WINDOW_SECONDS,
      enhanced_eligibility: {},
      has_evidence: false,
      past_due: false,
      submission_count: 0,
      submission_method: "not_submitted",
    },
    intended_submission_method: null,
    is_charge_refundable: false,
    livemode: false,
    metadata: {},
    payment_intent: intentId,
    reason: "fraudulent",
    status: "needs_response",
  };
}

function saveWithdrawn(context: Context, opened: Stripe.Dispute): Stripe.Dispute {
  const dispute = saveDispute(context, "created", withFundsMoved(context, opened, -opened.amount));
  recordEvent(context, "charge.dispute.funds_withdrawn", dispute);
  return dispute;
}

export function retrieveDispute(account: Account, id: string): Stripe.Dispute {
  const dispute = account.disputes.get(id);
  if (!dispute) throw noSuch("dispute", id);
  return dispute;
}

/** The bank's decision. Only a win is final: a lost dispute can still be won late. */
export function closeDispute(
  context: Context,
  id: string,
  status: DisputeOutcome,
  reinstated?: number,
): Stripe.Dispute {
  const dispute = retrieveDispute(context.account, id);
  if (dispute.status === status) return dispute;
  if (dispute.status === "won") throw invalidRequest(`Dispute ${id} has already been won.`);
  if (dispute.evidence_details.due_by === 0) {
    throw invalidRequest(`Dispute ${id} cannot be appealed.`);
  }
  const closed = { ...dispute, status, is_charge_refundable: status === "won" };
  saveDispute(context, "updated", closed);
  recordEvent(context, "charge.dispute.closed", closed);
  const held = -dispute.balance_transactions.reduce((sum, it) => sum + it.amount, 0);
  const amount = reinstated ?? (status === "won" ? held : 0);
  return amount > 0 ? moveFunds(context, id, amount) : closed;
}

/** A negative amount is withdrawn from the balance, and a positive one reinstated. */
export function moveFunds(context: Context, id: string, amount: number): Stripe.Dispute {
  const dispute = withFundsMoved(context, retrieveDispute(context.account, id), amount);
  return saveDispute(context, amount < 0 ? "funds_withdrawn" : "funds_reinstated", dispute);
}

function withFundsMoved({ account }: Context, dispute: Stripe.Dispute, amount: number) {
  const transaction: Stripe.BalanceTransaction = {
    id: newId("txn"),
    object: "balance_transaction",
    amount,
    available_on: account.nowSeconds(),
    balance_type: "payments",
    created: account.nowSeconds(),
    currency: dispute.currency,
    description: null,
    exchange_rate: null,
    fee: 0,
    fee_details: [],
    net: amount,
    reporting_category: amount < 0 ? "dispute" : "dispute_reversal",
    source: dispute.id,
    status: "available",
    type: "adjustment",
  };
  return { ...dispute, balance_transactions: [...dispute.balance_transactions, transaction] };
}

type Change = "created" | "updated" | "funds_withdrawn" | "funds_reinstated";

function saveDispute(context: Context, change: Change, dispute: Stripe.Dispute) {
  context.account.disputes.put(dispute);
  recordEvent(context, `charge.dispute.${change}`, dispute);
  return dispute;
}
