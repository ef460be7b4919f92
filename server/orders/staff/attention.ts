import { and, desc, eq, isNotNull, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { ALL_METHODS, rulesOf } from "@/lib/payment-methods";
import type { Database } from "../../db/client";
import { fromNow } from "../../db/sql";
import { mails } from "../../mail/schema";
import { requeueMail } from "../../mail/sender";
import type { Payments } from "../../payments/payments";
import {
  alarms,
  disputes,
  isOpenDispute,
  needsCustomer,
  payments,
  refunds,
} from "../../payments/schema";
import { preconditionFailed } from "../../refusal";
import type { Runtime } from "../../runtime/runtime";
import { nameGoods, orderNotFound, readOrderLines } from "../lines";
import { orders } from "../schema";
import {
  alarmColumns,
  disputeColumns,
  mailColumns,
  orderSummary,
  PAGE_SIZE,
  presentRefund,
} from "./columns";

/** Younger than this, a refund that Stripe has not answered is simply on its way there. */
const UNKNOWN_REFUND_MS = 60_000;
/** Stripe settles most refunds at once, and holds one while the balance cannot cover it. */
const SLOW_REFUND_MS = 24 * 3_600_000;
const SLOW_MAIL_MS = 10 * 60_000;

const ago = (ms: number) => sql`(select ${fromNow(-ms)})`;
const ofOrder = { orderId: payments.orderId, currency: payments.currency, method: payments.method };

/** What the shop cannot finish by itself. Each list stops at a page, and refills as it is worked. */
export async function listAttention(db: Database) {
  const [charges, payments, refunds, disputes, alarms, mails] = await Promise.all([
    chargesUnderReview(db),
    stuckPayments(db),
    stuckRefunds(db),
    openDisputes(db),
    openAlarms(db),
    undeliveredMail(db),
  ]);
  const lists = { charges, payments, refunds, disputes, alarms, mails };
  const lengths = Object.values(lists).map((list) => list.length);
  const listedTwice = alarms.filter((it) => it.isUnderReview).length;
  return {
    ...lists,
    count: lengths.reduce((sum, length) => sum + length) - listedTwice,
    mayHaveMore: lengths.includes(PAGE_SIZE),
  };
}

const isUnderReview = sql<boolean>`coalesce(${payments.status} = 'pending' and ${payments.reviewReason} is not null, false)`;

function oldestPayments(db: Database, condition: SQL | undefined) {
  const { intentId, reviewReason } = payments;
  return db
    .select({ ...orderSummary, address: orders.address, intentId, reviewReason })
    .from(payments)
    .innerJoin(orders, eq(orders.id, payments.orderId))
    .where(condition)
    .orderBy(payments.createdAt)
    .limit(PAGE_SIZE);
}

async function chargesUnderReview(db: Database) {
  const rows = await oldestPayments(
    db,
    and(sql`${payments.status} = 'pending'`, isNotNull(payments.reviewReason)),
  );
  const orderIds = rows.map((row) => row.id);
  const lines = await readOrderLines(db, orderIds);
  return rows.map((row) => {
    const own = lines.filter((line) => line.orderId === row.id);
    return { ...row, goods: nameGoods(row.kind, own) };
  });
}

export async function acceptCharge({ payments }: { payments: Payments }, orderId: string) {
  const payment = await payments.accept(orderId);
  if (!payment) throw orderNotFound();
  if (payment.status === "succeeded") return { isAccepted: true };
  throw preconditionFailed(
    "not_acceptable",
    payment.reviewReason
      ? "This charge has been refunded, or is being refunded."
      : "This order has no charge under review.",
  );
}

/** Twice the usual time of the slowest debit, with weekends. */
const SLOW_DEBIT_MS = 18 * 24 * 3_600_000;

async function stuckPayments(db: Database) {
  const windows = ALL_METHODS.map(
    (type) => sql`when ${type} then ${ago(rulesOf(type).customerWindowMs)}`,
  );
  const windowStart = sql`case ${payments.method} ${sql.join(windows, sql` `)} end`;
  const isStuck = and(
    sql`${payments.status} = 'pending'`,
    lt(payments.createdAt, ago(rulesOf(null).customerWindowMs)),
    sql`(not ${needsCustomer} or coalesce(${payments.createdAt} < ${windowStart}, true))`,
  );
  const isSlow = and(
    sql`${payments.status} = 'processing'`,
    lt(payments.createdAt, ago(SLOW_DEBIT_MS)),
  );
  const rows = await oldestPayments(db, and(isNull(payments.reviewReason), or(isStuck, isSlow)));
  return rows.map(({ address, reviewReason, ...row }) => row);
}

async function stuckRefunds(db: Database) {
  const isUnknown = and(
    isNull(refunds.stripeRefundId),
    lt(refunds.createdAt, ago(UNKNOWN_REFUND_MS)),
  );
  const isSlow = lt(refunds.createdAt, ago(SLOW_REFUND_MS));
  const rows = await db
    .select({ refund: refunds, ...ofOrder })
    .from(refunds)
    .innerJoin(payments, eq(payments.id, refunds.paymentId))
    .where(and(sql`${refunds.status} = 'pending'`, or(isUnknown, isSlow)))
    .orderBy(refunds.createdAt)
    .limit(PAGE_SIZE);
  return rows.map(({ refund, ...order }) => ({ ...presentRefund(refund), ...order }));
}

function openDisputes(db: Database) {
  return db
    .select({ ...disputeColumns, ...ofOrder })
    .from(disputes)
    .innerJoin(payments, eq(payments.id, disputes.paymentId))
    .where(isOpenDispute(disputes.status))
    .orderBy(disputes.createdAt)
    .limit(PAGE_SIZE);
}

function openAlarms(db: Database) {
  return db
    .select({ ...alarmColumns, orderId: payments.orderId, isUnderReview })
    .from(alarms)
    .leftJoin(payments, eq(payments.id, alarms.paymentId))
    .where(isNull(alarms.resolvedAt))
    .orderBy(alarms.createdAt, alarms.subject)
    .limit(PAGE_SIZE);
}

function undeliveredMail(db: Database) {
  const isInTrouble = or(isNotNull(mails.lastError), lt(mails.createdAt, ago(SLOW_MAIL_MS)));
  return db
    .select(mailColumns)
    .from(mails)
    .where(and(sql`${mails.status} <> 'sent'`, isInTrouble))
    .orderBy(desc(mails.createdAt))
    .limit(PAGE_SIZE);
}

export async function resendMail({ db, config }: Runtime, mailId: string) {
  if (config.mail.transport === "off") {
    throw preconditionFailed("mail_off", "No mail can be sent, because SMTP_URL is off.");
  }
  await requeueMail(db, mailId);
  const [mail] = await db.select(mailColumns).from(mails).where(eq(mails.id, mailId));
  if (!mail) throw preconditionFailed("mail_gone", "This mail is no longer kept.");
  return mail;
}

/** An alarm that is gone counts as dealt with: each daily audit replaces its own. */
export async function resolveAlarm(db: Database, alarm: { kind: string; subject: string }) {
  await db
    .update(alarms)
    .set({ resolvedAt: sql`coalesce(${alarms.resolvedAt}, now())` })
    .where(and(eq(alarms.kind, alarm.kind), eq(alarms.subject, alarm.subject)));
  return { isResolved: true };
}
