import { and, between, desc, eq, ne, or, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { refundWindowsOf } from "@/lib/refund-rules";
import { findAccountCustomerId } from "../../auth/customers";
import { customers } from "../../auth/schema";
import { selectShop } from "../../catalog/shop";
import type { Database } from "../../db/client";
import { inOrder } from "../../db/sql";
import { mails } from "../../mail/schema";
import { refundSums } from "../../payments/refunds/sums";
import { readRefunds } from "../../payments/refunds/transitions";
import { alarms, disputes, type Payment, payments } from "../../payments/schema";
import { readTimeline } from "../../payments/timeline";
import type { Runtime } from "../../runtime/runtime";
import { orderNotFound, readOrderLines } from "../lines";
import { isAmongNewest } from "../paging";
import { presentParcel, readParcels } from "../parcels";
import { withRefunds } from "../refund-plan";
import { type Order, orders } from "../schema";
import {
  alarmColumns,
  disputeColumns,
  isProcessing,
  mailColumns,
  orderSummary,
  PAGE_SIZE,
  presentPayment,
  presentRefund,
} from "./columns";

const MAX_TIMELINE_ENTRIES = 2_000;
const MAX_OTHER_ORDERS = 10;
/** Two charges of one amount, this close together, are what a customer calls a double charge. */
const LOOKALIKE_WINDOW_MS = 24 * 3_600_000;

/** All that is known about an order, apart from its access token and what was sent to Stripe. */
export async function inspectOrder({ db, config }: Runtime, orderId: string) {
  // One snapshot, so that its totals, its lines and its refunds agree.
  const details = await db.transaction((tx) => readDetails(tx, orderId), {
    isolationLevel: "repeatable read",
  });
  return { ...details, isMailOn: config.mail.transport !== "off" };
}

async function readDetails(db: Database, orderId: string) {
  const [found] = await db
    .select({ order: orders, payment: payments, summary: orderSummary })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .where(eq(orders.id, orderId));
  if (!found) throw orderNotFound();
  const { order, payment } = found;
  const { subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded } = order;

  const [[shop], lines, parcels, refunds, timeline] = await inOrder(
    db,
    selectShop(db),
    readOrderLines(db, [orderId]),
    readParcels(db, [orderId]),
    readRefunds(db, payment.id),
    readTimeline(db, payment.id).limit(MAX_TIMELINE_ENTRIES + 1),
  );
  return {
    order: {
      ...found.summary,
      address: order.address,
      ...{ subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded },
      requiresShipping: order.requiresShipping,
      isInShopCurrency: order.currency === shop?.currency,
      hasAccount: (await findAccountCustomerId(db, order.customerId)) !== undefined,
    },
    lines: withRefunds(lines, refunds, order.currency),
    parcels: parcels.map(presentParcel),
    payment: presentPayment(payment),
    refundWindows: refundWindowsOf(payment, new Date()),
    refunds: refunds.map(presentRefund),
    refundSums: refundSums(payment, refunds),
    timeline: timeline
      .slice(0, MAX_TIMELINE_ENTRIES)
      .map((entry) => ({ ...entry, at: entry.at.toISOString() })),
    isTimelineCut: timeline.length > MAX_TIMELINE_ENTRIES,
    ...(await readRelated(db, order, payment)),
    ...(await readProblems(db, payment)),
  };
}

/** Wherever else a second charge could be. */
async function readRelated(db: Database, order: Order, { id, cartId, amount }: Payment) {
  const sameCustomer = {
    customerIds: [...new Set([order.customerId, ...(await findLinkedCustomers(db, order))])],
    broad: [eq(orders.email, order.email)],
    limit: MAX_OTHER_ORDERS,
  };
  const otherOrders = (...conditions: Parameters<typeof and>) =>
    db
      .select(orderSummary)
      .from(orders)
      .where(
        isAmongNewest(db, { ...sameCustomer, filter: and(ne(orders.id, order.id), ...conditions) }),
      )
      .orderBy(desc(orders.createdAt))
      .limit(MAX_OTHER_ORDERS);
  const near = (ms: number) => new Date(order.createdAt.getTime() + ms);

  const cartPayments = cartId
    ? await db
        .select()
        .from(payments)
        .where(and(eq(payments.cartId, cartId), ne(payments.id, id)))
        // A cart's one unfailed payment is its last, so the limit never hides it.
        .orderBy(desc(payments.createdAt))
        .limit(PAGE_SIZE)
    : [];
  const recentOrders = await otherOrders();
  const lookalikes =
    amount > 0
      ? await otherOrders(
          or(eq(orders.status, "paid"), isProcessing),
          eq(orders.currency, order.currency),
          between(orders.createdAt, near(-LOOKALIKE_WINDOW_MS), near(LOOKALIKE_WINDOW_MS)),
          sql`(select amount from ${payments} where order_id = ${orders.id}) = ${amount}`,
        )
      : [];
  return { cartPayments: cartPayments.map(presentPayment), recentOrders, lookalikes };
}

/** The guests who have signed in to the same account. */
async function findLinkedCustomers(db: Database, { customerId }: Order): Promise<string[]> {
  const linked = alias(customers, "linked");
  const rows = await db
    .select({ id: linked.id })
    .from(customers)
    .innerJoin(linked, eq(linked.userId, customers.userId))
    .where(eq(customers.id, customerId))
    .orderBy(desc(linked.createdAt))
    .limit(PAGE_SIZE);
  return rows.map((row) => row.id);
}

async function readProblems(db: Database, { id, orderId }: Payment) {
  const [disputeRows, alarmRows, mailRows] = await inOrder(
    db,
    db.select(disputeColumns).from(disputes).where(eq(disputes.paymentId, id)).limit(PAGE_SIZE),
    db.select(alarmColumns).from(alarms).where(eq(alarms.paymentId, id)).limit(PAGE_SIZE),
    db
      .select(mailColumns)
      .from(mails)
      .where(eq(mails.orderId, orderId))
      .orderBy(desc(mails.createdAt))
      .limit(PAGE_SIZE),
  );
  return { disputes: disputeRows, alarms: alarmRows, mails: mailRows };
}
