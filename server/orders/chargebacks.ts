import { and, eq, like } from "drizzle-orm";
import { v5 as namedId } from "uuid";
import { figuresOf } from "@/lib/books";
import { formatMoney } from "@/lib/money";
import { repaidTwice } from "@/lib/refund-rules";
import { recordMovement } from "../books/movements";
import { movements } from "../books/schema";
import type { Database } from "../db/client";
import { type AlarmDependencies, raiseAlarm } from "../payments/alarms";
import type { Payment } from "../payments/schema";
import { addToWallet, lockWallet } from "../wallet/wallet";
import { lockOrder } from "./lines";
import type { Order } from "./schema";

/**
 * Enters in the books whatever the bank has taken or given back since the dispute was last read.
 * With a top-up, the credit that it bought goes too, until the dispute is won.
 */
export async function followChargeback(
  deps: AlarmDependencies,
  tx: Database,
  payment: Payment,
  dispute: { id: string; taken: number },
): Promise<void> {
  const { id: sourceId } = dispute;
  const order = await lockOrder(tx, payment.orderId);
  const earlier = await tx
    .select()
    .from(movements)
    .where(and(eq(movements.orderId, order.id), eq(movements.sourceId, sourceId)));
  const { chargedBack, netCredit } = figuresOf(earlier);
  const card = chargedBack - dispute.taken;
  if (card === 0) return;
  const kind = card < 0 ? "chargeback" : "chargeback_won";
  if (order.kind !== "top_up") {
    await recordMovement(tx, payment, { kind, sourceId, card, credit: 0 });
    if (card > 0) return;
    return alarmIfRepaidTwice(deps, tx, payment, {
      ...order,
      chargedBack: order.chargedBack - card,
    });
  }

  const wallet = await lockWallet(tx, payment);
  const due = -Math.min(dispute.taken, payment.amount) - netCredit;
  const credit = Math.max(due, -wallet.balance);
  // A dispute can change sides more than once, and a wallet takes one entry of a kind for a source.
  const entryId = namedId(`${sourceId} ${earlier.length}`, payment.id);
  await wallet.add({ kind, sourceId: entryId, amount: credit });
  await recordMovement(tx, payment, { kind: `top_up_${kind}`, sourceId, card, credit });
  if (credit === due) return;
  const show = (amount: number) => formatMoney(amount, payment.currency);
  const refund =
    order.refunded > 0
      ? ` ${show(order.refunded)} of it had been refunded too, so they have been repaid twice.`
      : "";
  const message = `A top-up was charged back, and the customer had only ${show(wallet.balance)} of it left.${refund}`;
  await raiseAlarm(
    { ...deps, db: tx },
    { kind: "over_refunded", subject: sourceId, paymentId: payment.id, message },
  );
}

/**
 * A bank takes no notice of refunds, and either can be recorded first. A top-up is left out: its
 * chargeback takes the credit back a second time, and raises its own alarm if it cannot.
 */
export async function alarmIfRepaidTwice(
  deps: AlarmDependencies,
  tx: Database,
  { id }: Payment,
  order: Order,
): Promise<void> {
  const excess = repaidTwice(order);
  if (order.kind === "top_up" || excess === 0) return;
  const show = (amount: number) => formatMoney(amount, order.currency);
  const message = `The customer has been repaid twice: the bank took back ${show(order.chargedBack)} of an order of ${show(order.total)}, and the shop refunded ${show(order.refunded)}. That is ${show(excess)} too much.`;
  const alarm = { kind: "over_refunded", subject: id, paymentId: id, message } as const;
  await raiseAlarm({ ...deps, db: tx }, alarm);
}

/**
 * A top-up's failed refund has put `returned` back in the wallet. If a chargeback found too little
 * there meanwhile, it takes the rest now, or the customer would have both the money and the credit.
 */
export async function reclaimCredit(
  tx: Database,
  payment: Payment,
  refundId: string,
  returned: number,
): Promise<void> {
  const earlier = await tx
    .select()
    .from(movements)
    .where(and(eq(movements.orderId, payment.orderId), like(movements.kind, "top_up_chargeback%")))
    .orderBy(movements.createdAt);
  const { chargedBack, netCredit } = figuresOf(earlier);
  const credit = -Math.min(returned, Math.min(chargedBack, payment.amount) + netCredit);
  const sourceId = earlier.at(-1)?.sourceId;
  if (!sourceId || credit >= 0) return;
  await addToWallet(tx, payment, { kind: "chargeback", sourceId: refundId, amount: credit });
  await recordMovement(tx, payment, { kind: "top_up_chargeback", sourceId, card: 0, credit });
}
