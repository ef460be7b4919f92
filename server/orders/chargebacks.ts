import { and, eq, like } from "drizzle-orm";
import { v5 as namedId } from "uuid";
import { figuresOf } from "@/lib/books";
import { formatMoney } from "@/lib/money";
import { recordMovement } from "../books/movements";
import { movements } from "../books/schema";
import type { Database } from "../db/client";
import { type AlarmDependencies, raiseAlarm } from "../payments/alarms";
import type { Payment } from "../payments/schema";
import { addToWallet, lockWallet } from "../wallet/wallet";
import { lockOrder } from "./lines";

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
  if (order.kind !== "top_up")
    return recordMovement(tx, payment, { kind, sourceId, card, credit: 0 });

  const wallet = await lockWallet(tx, payment);
  const due = -Math.min(dispute.taken, payment.amount) - netCredit;
  const credit = Math.max(due, -wallet.balance);
  // A dispute can change sides more than once, and a wallet takes one entry of a kind for a source.
  const entryId = namedId(`${sourceId} ${earlier.length}`, payment.id);
  await wallet.add({ kind, sourceId: entryId, amount: credit });
  await recordMovement(tx, payment, { kind: `top_up_${kind}`, sourceId, card, credit });
  if (credit === due) return;
  const message = `A top-up was charged back, and the customer had only ${formatMoney(wallet.balance, payment.currency)} of it left.`;
  await raiseAlarm(
    { ...deps, db: tx },
    { kind: "over_refunded", subject: sourceId, paymentId: payment.id, message },
  );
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
