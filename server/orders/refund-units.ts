import { eq } from "drizzle-orm";
import type { RefundLine } from "@/lib/units";
import type { Database } from "../db/client";
import { refundSums } from "../payments/refunds/sums";
import { readRefunds } from "../payments/refunds/transitions";
import { type Payment, type Refund, refunds } from "../payments/schema";
import { changeUnits, readOrderLines } from "./lines";
import { isUnsent, mergeLines, remainingLines, withRefunds } from "./refund-plan";

// How a refund takes units out of its order, and gives them back. The caller has locked the payment.

const findLine = (lines: RefundLine[], productId: string) =>
  lines.find((line) => line.productId === productId);

export async function takeUnits(tx: Database, orderId: string, lines: RefundLine[]): Promise<void> {
  if (lines.length === 0) return;
  await changeUnits(tx, await readOrderLines(tx, [orderId]), (line) => {
    const units = findLine(lines, line.productId);
    if (!units) return undefined;
    return {
      calledOff: line.calledOff + units.calledOff,
      returned: line.returned + units.returned,
    };
  });
}

/** For a refund that never came to be. Undoing a parcel may have made its returns called off. */
export async function restoreUnits(tx: Database, orderId: string, lines: RefundLine[]) {
  await changeUnits(tx, await readOrderLines(tx, [orderId]), (line) => {
    const units = findLine(lines, line.productId);
    if (!units) return undefined;
    const returns = Math.min(units.returned, line.returned);
    const calledOff = line.calledOff - (units.calledOff + units.returned - returns);
    return { calledOff, returned: line.returned - returns };
  });
}

/**
 * Once all of an order's money is refunded, so are all of its units. Call it whenever `changed`
 * opens or settles. An unsent refund counts only when staff open another: beside one from Stripe's
 * dashboard it may be the same money, which Stripe is about to refuse.
 */
export async function takeRestIfRepaid(tx: Database, payment: Payment, changed: Refund) {
  const { orderId, currency } = payment;
  const all = await readRefunds(tx, payment.id);
  const isNewFromStaff = changed.status === "pending" && !changed.stripeRefundId;
  const counted = all.filter((it) => isNewFromStaff || !isUnsent(it));
  const paying = counted.filter(
    (it) => it.status !== "failed" && it.cardAmount + it.creditAmount > 0,
  );
  const last = paying.find((it) => it.id === changed.id) ?? paying.at(-1);
  if (!last || refundSums(payment, counted).refundable > 0) return;

  const lines = withRefunds(await readOrderLines(tx, [orderId]), all, currency);
  const rest = remainingLines(lines, currency);
  if (rest.length === 0) return;
  await tx
    .update(refunds)
    .set({ lines: mergeLines([...last.lines, ...rest]) })
    .where(eq(refunds.id, last.id));
  await takeUnits(tx, orderId, rest);
}
