import { mails } from "../mail/schema";
import { nextRefundStep } from "../payments/refunds/next-step";
import { alarms, disputes, type Refund } from "../payments/schema";
import { orders } from "../shop/schema";
import { iso } from "./rows";

// What staff see of each kind of row, on an order's page and on the attention list alike.

/** Never the body, which can hold the link to an order or to a password reset. */
export const mailColumns = {
  id: mails.id,
  orderId: mails.orderId,
  recipient: mails.recipient,
  subject: mails.subject,
  status: mails.status,
  lastError: mails.lastError,
  createdAt: iso(mails.createdAt),
};

export const disputeColumns = {
  id: disputes.id,
  amount: disputes.amount,
  status: disputes.status,
  reason: disputes.reason,
  createdAt: iso(disputes.createdAt),
};

export const alarmColumns = {
  kind: alarms.kind,
  subject: alarms.subject,
  message: alarms.message,
  createdAt: iso(alarms.createdAt),
  resolvedAt: iso(alarms.resolvedAt),
};

/** Where an order goes, and how its total came about. */
export const termColumns = {
  address: orders.address,
  subtotal: orders.subtotal,
  discount: orders.discount,
  discountCode: orders.discountCode,
  shipping: orders.shipping,
  shippingName: orders.shippingName,
  tax: orders.tax,
  isTaxIncluded: orders.isTaxIncluded,
};

export function presentRefund(refund: Refund) {
  const { id, status, cardAmount, creditAmount, staffEmail, stripeRefundId, failureReason } =
    refund;
  return {
    ...{ id, status, cardAmount, creditAmount, staffEmail, stripeRefundId, failureReason },
    lines: refund.lines,
    isCreditGiven: refund.succeededAt !== null,
    createdAt: refund.createdAt.toISOString(),
    isUnknown: status === "pending" && !stripeRefundId,
    canWriteOff: nextRefundStep({ refund, isLookedUp: true }, new Date()) === "askStaff",
  };
}
