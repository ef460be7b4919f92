import { and, eq } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import { rulesOf } from "@/lib/payment-methods";
import { explainRefundFailure } from "@/lib/refund-failures";
import { recordMovement } from "../books/movements";
import { readShop } from "../catalog/shop";
import { restock } from "../catalog/stock";
import type { Database } from "../db/client";
import { type Alarm, type AlarmDependencies, raiseAlarm } from "../payments/alarms";
import type { RefundRequest } from "../payments/refunds/start";
import { reloadRefund } from "../payments/refunds/transitions";
import type { Payment, Refund } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { walletEntries } from "../wallet/schema";
import { addToWallet, lockWallet } from "../wallet/wallet";
import { alarmIfRepaidTwice, reclaimCredit } from "./chargebacks";
import { lockOrder, readOrderLines } from "./lines";
import { readMailFacts, refundMail } from "./mails";
import { planRefund, type RefundChoice } from "./refund-plan";
import { restoreUnits, takeRestIfRepaid, takeUnits } from "./refund-units";
import type { Order } from "./schema";

// What a refund means for the order's goods, the wallet, the books and the mail.

export function describeRefund(
  choice: RefundChoice & Pick<RefundRequest, "destination">,
): RefundRequest["describe"] {
  return async (tx, payment, earlier) => {
    if (choice.destination === "credit") await checkCreditCanBeSpent(tx, payment);
    return planRefund(choice, payment, await readOrderLines(tx, [payment.orderId]), earlier);
  };
}

async function checkCreditCanBeSpent(tx: Database, payment: Payment): Promise<void> {
  const { currency } = await readShop(tx);
  if (currency === payment.currency) return;
  throw preconditionFailed(
    "currency_changed",
    `The shop now sells in ${currency.toUpperCase()}, so credit in ${payment.currency.toUpperCase()} could never be spent. Refund it the way it was paid.`,
  );
}

/** The goods leave the order at once, or they could be shipped while the refund is on its way. */
export async function openRefund(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  refund: Refund,
): Promise<void> {
  const order = await lockOrder(tx, payment.orderId);
  if (order.status === "canceled") {
    throw preconditionFailed("not_paid", "This order was canceled, and has nothing to refund.");
  }
  if (order.kind === "top_up") return takeCreditBack(deps, tx, payment, refund);
  // Refuses a guest, who has no wallet.
  if (refund.creditAmount > 0) await lockWallet(tx, payment);

  await takeUnits(tx, order.id, refund.lines);
  await takeRestIfRepaid(tx, payment, refund);
}

/** The credit goes before the money does, or it could be spent while the refund is on its way. */
async function takeCreditBack(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  refund: Refund,
): Promise<void> {
  if (refund.creditAmount > 0)
    throw preconditionFailed(
      "top_up_as_credit",
      "A top-up can only be refunded the way it was paid.",
    );
  const wallet = await lockWallet(tx, payment);
  if (wallet.balance < refund.cardAmount) {
    const message = `The customer has only ${formatMoney(wallet.balance, payment.currency)} of this credit left.`;
    if (!refund.stripeRefundId) throw preconditionFailed("credit_spent", message);
    await alert(deps, tx, refund, "over_refunded", `A top-up was refunded at Stripe. ${message}`);
  }
  const amount = -Math.min(refund.cardAmount, wallet.balance);
  await wallet.add({ kind: "top_up_refund", sourceId: refund.id, amount });
}

export async function settleRefund(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  refund: Refund,
): Promise<void> {
  const { orderId } = payment;
  const settle = refund.status === "succeeded" ? completeRefund : failRefund;
  await settle(deps, tx, payment, await lockOrder(tx, orderId), refund);
  await takeRestIfRepaid(tx, payment, refund);
  if (!isNewsForCustomer(refund)) return;
  const facts = { order: await lockOrder(tx, orderId), ...(await readMailFacts(tx, orderId)) };
  const settled = await reloadRefund(tx, refund.id);
  await deps.outbox.queue(tx, refundMail(deps.outbox, facts, settled, payment));
}

/** A failure is news if the refund had been made, or was pending at Stripe at the shop's request. */
export const isNewsForCustomer = ({ status, succeededAt, stripeRefundId, staffEmail }: Refund) =>
  Boolean(succeededAt || (status === "failed" && stripeRefundId && staffEmail));

async function completeRefund(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  order: Order,
  refund: Refund,
): Promise<void> {
  const { id: sourceId, cardAmount, creditAmount } = refund;
  const isTopUp = order.kind === "top_up";
  await recordMovement(tx, payment, {
    ...{ kind: isTopUp ? "top_up_refund" : "refund", sourceId, card: -cardAmount },
    credit: isTopUp ? -(await readCreditTaken(tx, refund)) : creditAmount,
  });
  await addToWallet(tx, payment, { kind: "refund", sourceId, amount: creditAmount });
  // A free order can be canceled meanwhile, which returns all of its stock.
  if (order.status === "paid") await restock(tx, order.id, refund.restock);

  const refunded = order.refunded + cardAmount + creditAmount;
  await alarmIfRepaidTwice(deps, tx, payment, { ...order, refunded });
  if (refunded <= order.total) return;
  const show = (amount: number) => formatMoney(amount, order.currency);
  const message = `With a refund made at Stripe, ${show(refunded)} has gone back on an order of ${show(order.total)}.`;
  await alert(deps, tx, refund, "over_refunded", message);
}

async function failRefund(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  order: Order,
  refund: Refund,
): Promise<void> {
  const { id: sourceId, cardAmount, failureReason } = refund;
  const credit = await readCreditTaken(tx, refund);
  await addToWallet(tx, payment, { kind: "top_up_refund_failed", sourceId, amount: credit });
  if (refund.succeededAt) {
    const kind = order.kind === "top_up" ? "top_up_refund_failed" : "refund_failed";
    await recordMovement(tx, payment, { kind, sourceId, card: cardAmount, credit });
  } else if (refund.stripeRefundId) {
    // Stripe had accepted it, so its units stay out of the order, and their money is owed.
    await restock(tx, order.id, refund.restock);
  } else {
    await restoreUnits(tx, order.id, refund.lines);
  }
  if (credit > 0) await reclaimCredit(tx, payment, refund.id, credit);
  if (failureReason === "written_off") return;
  const message = `A refund of ${formatMoney(cardAmount, order.currency)} to the customer's ${rulesOf(payment.method).account} failed. ${explainRefundFailure(failureReason)}`;
  await alert(deps, tx, refund, "refund_failed", message);
}

/** What a top-up's refund took from the wallet, which is less than it repaid if some was spent. */
async function readCreditTaken(tx: Database, refund: Refund): Promise<number> {
  const [taken] = await tx
    .select({ amount: walletEntries.amount })
    .from(walletEntries)
    .where(and(eq(walletEntries.sourceId, refund.id), eq(walletEntries.kind, "top_up_refund")));
  return taken ? -taken.amount : 0;
}

function alert(
  deps: AlarmDependencies,
  tx: Database,
  { id: subject, paymentId }: Refund,
  kind: Alarm["kind"],
  message: string,
) {
  return raiseAlarm({ ...deps, db: tx }, { kind, subject, paymentId, message });
}
