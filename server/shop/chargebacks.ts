import { and, eq } from "drizzle-orm";
import { v5 as namedId } from "uuid";
import { formatMoney } from "@/lib/money";
import type { Database } from "../db/client";
import type { Logger } from "../log";
import type { Outbox } from "../mail/outbox";
import { raiseAlarm } from "../payments/alarms";
import type { Payment } from "../payments/schema";
import { orders, walletEntries } from "./schema";
import { lockWallet } from "./wallet";

/** When the bank takes a top-up back, the credit that it bought goes too, until the dispute is won. */
export async function followChargeback(
  deps: { log: Logger; outbox: Outbox },
  tx: Database,
  payment: Payment,
  dispute: { id: string; amount: number; isTaken: boolean },
): Promise<void> {
  const { orderId, currency } = payment;
  if ((await tx.$count(orders, and(eq(orders.id, orderId), eq(orders.kind, "top_up")))) === 0)
    return;
  const wallet = await lockWallet(tx, payment);
  const sourceId = namedId(dispute.id, payment.id);
  const [taken, returned] = await tx
    .select()
    .from(walletEntries)
    .where(eq(walletEntries.sourceId, sourceId))
    .orderBy(walletEntries.id);

  if (!dispute.isTaken && taken && !returned) {
    await wallet.add({ kind: "chargeback_won", sourceId, amount: -taken.amount });
  }
  if (!dispute.isTaken || taken) return;
  const amount = Math.min(dispute.amount, payment.amount);
  await wallet.add({
    kind: "chargeback",
    sourceId,
    amount: -Math.min(amount, wallet.balance),
  });
  if (wallet.balance >= amount) return;
  const message = `A top-up was charged back, and the customer had only ${formatMoney(wallet.balance, currency)} of it left.`;
  await raiseAlarm(
    { ...deps, db: tx },
    { kind: "over_refunded", subject: dispute.id, paymentId: payment.id, message },
  );
}
