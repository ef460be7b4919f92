import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { mails } from "../../mail/schema";
import { nextRefundStep } from "../../payments/refunds/next-step";
import { alarms, disputes, type Refund } from "../../payments/schema";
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

/** What every list of orders shows. */
export const orderSummary = {
  id: orders.id,
  kind: orders.kind,
  status: orders.status,
  email: orders.email,
  total: orders.total,
  refunded: orders.refunded,
  refunding,
  chargedBack: orders.chargedBack,
  isCanceledByShop: orders.isCanceledByShop,
  currency: orders.currency,
  createdAt: iso(orders.createdAt),
};
