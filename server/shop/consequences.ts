import { and, eq } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import type { Logger } from "../log";
import type { Outbox } from "../mail/outbox";
import { type Alarm, raiseAlarm } from "../payments/alarms";
import type { Consequences } from "../payments/dependencies";
import { refundSums } from "../payments/refunds/sums";
import { readRefunds } from "../payments/refunds/transitions";
import type { Payment, Refund } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { followChargeback } from "./chargebacks";
import { returnUse } from "./discounts";
import { newOrderMail, readMailFacts, receiptMail, refundMail } from "./order-mails";
import { orders, walletEntries } from "./schema";
import { checkRestock, restock, returnStock } from "./stock";
import { addToWallet, lockWallet } from "./wallet";

interface Dependencies {
  outbox: Outbox;
  log: Logger;
}

/** What a payment or a refund means for the order, the wallet, the stock and the mail. */
export function createConsequences(deps: Dependencies): Consequences {
  return {
    onSettled: (tx, payment) =>
      payment.status === "succeeded" ? completeOrder(deps, tx, payment) : cancelOrder(tx, payment),
    onRefundOpened: (tx, payment, refund) => openRefund(deps, tx, payment, refund),
    onRefundSettled: (tx, payment, refund) => settleRefund(deps, tx, payment, refund),
    onDisputeChanged: (tx, payment, dispute) => followChargeback(deps, tx, payment, dispute),
  };
}

async function updateOrder(
  tx: Database,
  { orderId }: Payment,
  changes: Partial<typeof orders.$inferInsert>,
) {
  return onlyRow(await tx.update(orders).set(changes).where(eq(orders.id, orderId)).returning());
}

async function completeOrder({ outbox }: Dependencies, tx: Database, payment: Payment) {
  const [order, more] = await Promise.all([
    updateOrder(tx, payment, { status: "paid" }),
    readMailFacts(tx, payment.orderId),
  ]);
  if (order.kind === "top_up") {
    await addToWallet(tx, payment, {
      kind: "top_up",
      sourceId: payment.id,
      amount: payment.amount,
    });
  }
  await Promise.all([
    outbox.queue(tx, receiptMail(outbox, { order, ...more }, payment)),
    outbox.queueForStaff(tx, newOrderMail(outbox, { order, ...more })),
  ]);
}

async function cancelOrder(tx: Database, payment: Payment) {
  const order = await updateOrder(tx, payment, { status: "canceled" });
  await addToWallet(tx, payment, {
    kind: "spend_returned",
    sourceId: payment.id,
    amount: payment.creditAmount,
  });
  if (order.discountCode) await returnUse(tx, order.discountCode);
  await returnStock(tx, order.id);
}

async function openRefund(deps: Dependencies, tx: Database, payment: Payment, refund: Refund) {
  const { orderId, currency } = payment;
  const order = onlyRow(await tx.select().from(orders).where(eq(orders.id, orderId)));
  await checkRestock(tx, orderId, refund.restock);
  if (order.kind !== "top_up") {
    // Refuses a guest, who has no wallet.
    if (refund.creditAmount > 0) await lockWallet(tx, payment);
    return;
  }

  if (refund.creditAmount > 0)
    throw preconditionFailed("top_up_as_credit", "A top-up can only be refunded to its card.");
  // The credit goes before the money does, or it could be spent while the refund is on its way.
  const wallet = await lockWallet(tx, payment);
  if (wallet.balance < refund.cardAmount) {
    const message = `The customer has only ${formatMoney(wallet.balance, currency)} of this credit left.`;
    if (!refund.stripeRefundId) throw preconditionFailed("credit_spent", message);
    await alert(deps, tx, refund, "over_refunded", `A top-up was refunded at Stripe. ${message}`);
  }
  const amount = -Math.min(refund.cardAmount, wallet.balance);
  await wallet.add({ kind: "top_up_refund", sourceId: refund.id, amount });
}

async function settleRefund(deps: Dependencies, tx: Database, payment: Payment, refund: Refund) {
  const { orderId, currency } = payment;
  const { refunded } = refundSums(payment, await readRefunds(tx, payment.id));
  const order = await updateOrder(tx, payment, { refunded });
  const entry = { sourceId: refund.id };

  if (refund.status === "succeeded") {
    await addToWallet(tx, payment, { ...entry, kind: "refund", amount: refund.creditAmount });
    await restock(tx, orderId, refund.restock);
    if (refunded > order.total) {
      const message = `With a refund made at Stripe, ${formatMoney(refunded, currency)} has gone back on an order of ${formatMoney(order.total, currency)}.`;
      await alert(deps, tx, refund, "over_refunded", message);
    }
  } else {
    const [taken] = await tx
      .select()
      .from(walletEntries)
      .where(and(eq(walletEntries.sourceId, refund.id), eq(walletEntries.kind, "top_up_refund")));
    if (taken)
      await addToWallet(tx, payment, {
        ...entry,
        kind: "top_up_refund_failed",
        amount: -taken.amount,
      });
    if (refund.failureReason !== "written_off") {
      const message = `A refund of ${formatMoney(refund.cardAmount, currency)} to the card failed (${refund.failureReason}).`;
      await alert(deps, tx, refund, "refund_failed", message);
    }
  }
  // A customer hears of a failure only if they were told of the refund.
  if (!refund.succeededAt) return;
  const facts = { order, ...(await readMailFacts(tx, orderId)) };
  await deps.outbox.queue(tx, refundMail(deps.outbox, facts, refund));
}

function alert(
  deps: Dependencies,
  tx: Database,
  refund: Refund,
  kind: Alarm["kind"],
  message: string,
) {
  return raiseAlarm(
    { ...deps, db: tx },
    { kind, subject: refund.id, paymentId: refund.paymentId, message },
  );
}
