import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account, MethodDetails } from "../state/account";
import { retrieveCustomer } from "./customers";
import { invalidRequest, noSuch } from "./errors";
import { type Context, recordEvent } from "./events";
import { listPage } from "./lists";
import { type Means, meansNamed, testPaymentMethod } from "./means";
import type { MethodListParams } from "./params";
import { describeMeans } from "./previews";

/** Returns its id. */
export function createPaymentMethod(account: Account, means: Means, details?: MethodDetails) {
  const record = { id: newId("pm"), means: means.name, created: account.nowSeconds(), details };
  account.paymentMethods.put(record);
  return record.id;
}

/**
 * The id behind a `payment_method` parameter. As at Stripe, each use of a `pm_card_…` name makes a
 * new PaymentMethod, and an existing one serves only the customer to whom it is attached.
 */
export function resolvePaymentMethod(account: Account, named: string, customer: unknown): string {
  if (!account.paymentMethods.get(named)) {
    return createPaymentMethod(account, testPaymentMethod(named));
  }
  const refuse = (reason: string) =>
    invalidRequest(`The PaymentMethod ${named} ${reason}.`, { param: "payment_method" });
  const attachment = account.attachments.get(named);
  if (!attachment) throw refuse("was used without being attached, and may not be used again");
  if (attachment.isDetached) throw refuse("was detached, and may not be used again");
  if (!customer) throw refuse("belongs to a Customer, whom the PaymentIntent must name");
  if (attachment.customerId !== customer) throw refuse("belongs to another Customer");
  return named;
}

export function meansBehind(account: Account, paymentMethodId: string): Means {
  return meansNamed(account.paymentMethods.get(paymentMethodId)?.means ?? paymentMethodId);
}

export function retrievePaymentMethod(account: Account, id: string): Stripe.PaymentMethod {
  const record = account.paymentMethods.get(id);
  if (!record) throw noSuch("PaymentMethod", id);
  const attachment = account.attachments.get(id);
  return {
    id,
    object: "payment_method",
    created: record.created,
    customer: attachment && !attachment.isDetached ? attachment.customerId : null,
    customer_account: null,
    livemode: false,
    metadata: {},
    ...(record.details ?? describeMeans(account, meansNamed(record.means))),
  };
}

/** Attaches the intent's method to its customer, if the intent asks for that. */
export function saveMethodOf(context: Context, intent: Stripe.PaymentIntent): void {
  const { account } = context;
  const id = String(intent.payment_method);
  // Detaching is permanent, even while the debit that saved the method is still processing.
  if (!intent.customer || !intent.setup_future_usage || account.attachments.get(id)) return;
  const customerId = String(intent.customer);
  account.attachments.put({ id, customerId, created: account.nowSeconds(), isDetached: false });
  recordEvent(context, "payment_method.attached", retrievePaymentMethod(account, id));
}

export function detachPaymentMethod(context: Context, id: string): Stripe.PaymentMethod {
  const { account } = context;
  const method = retrievePaymentMethod(account, id);
  const attachment = account.attachments.get(id);
  if (!attachment || attachment.isDetached) {
    throw invalidRequest(`The PaymentMethod ${id} is not attached to a Customer.`);
  }
  account.attachments.put({ ...attachment, isDetached: true });
  const detached = { ...method, customer: null };
  recordEvent(context, "payment_method.detached", detached);
  return detached;
}

export function listPaymentMethods(account: Account, customerId: string, params: MethodListParams) {
  const page = listPage(
    account.attachments.group(retrieveCustomer(account, customerId).id),
    `/v1/customers/${customerId}/payment_methods`,
    params,
    ({ id, isDetached }) =>
      !isDetached && (!params.type || meansBehind(account, id).type === params.type),
  );
  return { ...page, data: page.data.map(({ id }) => retrievePaymentMethod(account, id)) };
}
