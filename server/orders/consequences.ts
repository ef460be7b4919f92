import { eq } from "drizzle-orm";
import { recordMovement } from "../books/movements";
import { returnUse } from "../catalog/discount-codes";
import { returnStock } from "../catalog/stock";
import type { Database } from "../db/client";
import { onlyRow, prepared, together } from "../db/sql";
import type { AlarmDependencies } from "../payments/alarms";
import type { Consequences } from "../payments/dependencies";
import { describeFailure } from "../payments/outcome";
import type { Payment } from "../payments/schema";
import { addToWallet } from "../wallet/wallet";
import { followChargeback } from "./chargebacks";
import { holdForgottenOrder, replanRefund, restoreOrder } from "./forgotten";
import {
  canceledMail,
  debitMail,
  failedDebitMail,
  newOrderMail,
  readMailFacts,
  receiptMail,
} from "./mails";
import { openRefund, settleRefund } from "./refunds";
import { type Order, orders } from "./schema";

/** What a payment, a refund or a dispute means for the shop. */
export function createConsequences(deps: AlarmDependencies): Consequences {
  return {
    async onAccepted(tx, payment) {
      const [order, more] = await together(
        tx,
        () =>
          prepared(tx.select().from(orders).where(eq(orders.id, payment.orderId))).then(onlyRow),
        () => readMailFacts(tx, payment.orderId),
      );
      await deps.outbox.queueReceipt(tx, debitMail(deps.outbox, { order, ...more }, payment));
    },
    async onSettled(tx, payment, { isAccepted = false }) {
      const { status, cancelReason, acceptedAt } = payment;
      if (status === "succeeded") return completeOrder(deps, tx, payment, isAccepted);
      const isRefunded = cancelReason === "refunded";
      const isByShop = isRefunded || cancelReason === "canceled_by_shop";
      const order = await releaseOrder(tx, payment, isByShop);
      // Any other payment fails while its customer watches, or after they have walked away.
      if (!isRefunded && !acceptedAt) return;
      const facts = { order, ...(await readMailFacts(tx, order.id)) };
      const mail = isByShop
        ? canceledMail(deps.outbox, facts, describeFailure(payment).message)
        : failedDebitMail(deps.outbox, facts, payment);
      await deps.outbox.queue(tx, mail);
    },
    onForgottenPayment: restoreOrder,
    onForgottenRefund: replanRefund,
    onRefundOpened: (tx, payment, refund) => openRefund(deps, tx, payment, refund),
    onRefundSettled: (tx, payment, refund) => settleRefund(deps, tx, payment, refund),
    onDisputeChanged: (tx, payment, dispute) => followChargeback(deps, tx, payment, dispute),
  };
}

async function updateOrder(tx: Database, { orderId }: Payment, changes: Partial<Order>) {
  return onlyRow(
    await prepared(tx.update(orders).set(changes).where(eq(orders.id, orderId)).returning()),
  );
}

async function completeOrder(
  { outbox }: AlarmDependencies,
  tx: Database,
  payment: Payment,
  isAccepted: boolean,
) {
  const { id: sourceId, amount: card, creditAmount } = payment;
  const [order, more] = await together(
    tx,
    () => updateOrder(tx, payment, { status: "paid" }),
    () => readMailFacts(tx, payment.orderId),
  );
  if (payment.reviewReason === "forgotten")
    await holdForgottenOrder(tx, payment, order, isAccepted);
  const isTopUp = order.kind === "top_up";
  if (isTopUp) await addToWallet(tx, payment, { kind: "top_up", sourceId, amount: card });
  await together(
    tx,
    () =>
      recordMovement(tx, payment, {
        ...{ kind: isTopUp ? "top_up" : "sale", sourceId, card },
        credit: isTopUp ? card : -creditAmount,
      }),
    () => outbox.queueReceipt(tx, receiptMail(outbox, { order, ...more }, payment)),
    () => outbox.queueForStaff(tx, newOrderMail(outbox, { order, ...more })),
  );
}

/** Cancels an order that took no money, and gives back the credit, code and stock that it held. */
export async function releaseOrder(tx: Database, payment: Payment, isCanceledByShop: boolean) {
  const order = await updateOrder(tx, payment, { status: "canceled", isCanceledByShop });
  if (payment.reviewReason === "forgotten") return order;
  await addToWallet(tx, payment, {
    kind: "spend_returned",
    sourceId: payment.id,
    amount: payment.creditAmount,
  });
  if (order.discountCode) await returnUse(tx, order.discountCode);
  await returnStock(tx, order.id);
  return order;
}
