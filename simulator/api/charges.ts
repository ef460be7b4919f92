import type Stripe from "stripe";
import type { Account, Charge } from "../state/account";
import { noSuch } from "./errors";
import { retrieveIntent, unexpectedState } from "./intents";
import type { Means } from "./means";
import type { PaymentReference } from "./params";
import { meansBehind } from "./payment-methods";

/** The intent that a request names, by its own id or by its charge's. */
export function namedIntentId(account: Account, params: PaymentReference): string | undefined {
  if (params.payment_intent) {
    return retrieveIntent(account, params.payment_intent, "payment_intent").id;
  }
  if (!params.charge) return undefined;
  const charge = account.charges.get(params.charge);
  if (!charge) throw noSuch("charge", params.charge, "charge");
  return charge.intentId;
}

export function successfulCharge(account: Account, intentId: string, verb: string): Charge {
  const intent = retrieveIntent(account, intentId);
  const charge = account.charges.get(String(intent.latest_charge));
  if (!charge) throw unexpectedState(intent, verb);
  return charge;
}

export function meansThatPaid(account: Account, intentId: string): Means {
  return meansBehind(account, String(retrieveIntent(account, intentId).payment_method));
}

/** A pending refund counts. A failed one gives its amount back. */
export function amountRefunded(account: Account, charge: Charge): number {
  const { all } = account.refunds.group(charge.intentId);
  return all.reduce((sum, { status, amount }) => sum + (status === "failed" ? 0 : amount), 0);
}

/** The charge as an event carries it. Its totals are derived, so they cannot drift. */
export function chargeSnapshot(account: Account, charge: Charge): Stripe.Charge {
  const intent = retrieveIntent(account, charge.intentId);
  const refunded = amountRefunded(account, charge);
  return {
    id: charge.id,
    object: "charge",
    amount: charge.amount,
    amount_captured: charge.amount,
    amount_refunded: refunded,
    application: null,
    application_fee: null,
    application_fee_amount: null,
    balance_transaction: null,
    billing_details: { address: null, email: null, name: null, phone: null, tax_id: null },
    calculated_statement_descriptor: null,
    captured: true,
    created: intent.created,
    currency: charge.currency,
    customer: intent.customer,
    description: intent.description,
    disputed: account.disputes.group(intent.id).all.length > 0,
    failure_balance_transaction: null,
    failure_code: null,
    failure_message: null,
    fraud_details: null,
    livemode: false,
    metadata: charge.metadata,
    on_behalf_of: null,
    outcome: null,
    paid: true,
    payment_intent: intent.id,
    payment_method: String(intent.payment_method),
    payment_method_details: null,
    receipt_email: intent.receipt_email,
    receipt_number: null,
    receipt_url: null,
    refunded: refunded === charge.amount,
    review: null,
    shipping: intent.shipping,
    source: null,
    source_transfer: null,
    statement_descriptor: null,
    statement_descriptor_suffix: intent.statement_descriptor_suffix,
    status: "succeeded",
    transfer_data: null,
    transfer_group: intent.transfer_group,
  };
}
