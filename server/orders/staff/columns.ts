import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { rulesOf } from "@/lib/payment-methods";
import { mails } from "../../mail/schema";
import { describeFailure } from "../../payments/outcome";
import { nextRefundStep } from "../../payments/refunds/next-step";
import { alarms, disputes, type Payment, payments, type Refund } from "../../payments/schema";
import { refunding } from "../orders";
import { orders } from "../schema";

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

export function presentPayment(payment: Payment) {
  const { id, orderId, status, amount, creditAmount, method, intentId, chargeId } = payment;
  const { cancelReason, reviewReason, isChallenged, createdAt } = payment;
  const { flow, customerWindowMs } = rulesOf(method);
  const isAtBank = flow === "redirect" && status === "pending" && isChallenged && !cancelReason;
  return {
    ...{ id, orderId, status, amount, creditAmount, method, intentId, chargeId },
    ...{ cancelReason, reviewReason },
    createdAt: createdAt.toISOString(),
    acceptedAt: payment.acceptedAt?.toISOString() ?? null,
    /** When a redirect that its customer has not answered will be canceled. */
    waitsUntil: isAtBank ? new Date(createdAt.getTime() + customerWindowMs).toISOString() : null,
    /** The shop was not paid, but the customer's account may have been debited for some days. */
    isCanceledAtBank: status === "failed" && describeFailure(payment).reason === "canceled_at_bank",
  };
}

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

export const PAGE_SIZE = 50;

/** A time as text, so that a page on the server and a query from the browser get the same type. */
export function iso<Column extends PgColumn>(column: Column) {
  return sql`${column}`.mapWith((value) =>
    (column.mapFromDriverValue(value) as Date).toISOString(),
  ) as SQL<Column["_"]["notNull"] extends true ? string : string | null>;
}

// Subqueries and not a join, so that a list still walks its own index and stops at its limit.
const ofPayment = (value: SQL) =>
  sql`(select ${value} from ${payments} p where p.order_id = ${orders}.id)`;

export const orderMethod = ofPayment(sql`p.method`) as SQL<string | null>;
export const isProcessing = ofPayment(sql`p.status = 'processing'`) as SQL<boolean>;

/** What every list of orders shows. */
export const orderSummary = {
  id: orders.id,
  kind: orders.kind,
  status: orders.status,
  isProcessing,
  method: orderMethod,
  email: orders.email,
  total: orders.total,
  refunded: orders.refunded,
  refunding,
  chargedBack: orders.chargedBack,
  isCanceledByShop: orders.isCanceledByShop,
  currency: orders.currency,
  createdAt: iso(orders.createdAt),
};
