import { z } from "zod";
import { recordMovement } from "../../books/movements";
import { readShop } from "../../catalog/shop";
import type { Database } from "../../db/client";
import type { KeyedContext } from "../../idempotency/key";
import type { Outbox } from "../../mail/outbox";
import type { Payments } from "../../payments/payments";
import { preconditionFailed } from "../../refusal";
import { releaseOrder } from "../consequences";
import { changeUnits, lockPaymentAndOrder, orderNotFound } from "../lines";
import { canceledMail } from "../mails";

export const cancelAnswer = z.object({
  orderId: z.string(),
  /** `pending` while Stripe has not said whether the payment could be stopped. */
  status: z.enum(["canceled", "pending"]),
});

/** Ends a free or unpaid order. One that took money, or whose debit is under way, is refused. */
export async function cancelOrder(
  { payments, outbox }: { payments: Payments; outbox: Outbox },
  { finish }: Pick<KeyedContext<z.infer<typeof cancelAnswer>>, "finish">,
  orderId: string,
): Promise<z.infer<typeof cancelAnswer>> {
  const payment = await payments.stop(orderId);
  if (!payment) throw orderNotFound();
  if (payment.status === "pending") return { orderId, status: "pending" };
  return finish(async (tx) => {
    if (payment.status === "succeeded") await cancelFreeOrder(outbox, tx, orderId);
    return { orderId, status: "canceled" as const };
  });
}

async function cancelFreeOrder(outbox: Outbox, tx: Database, orderId: string) {
  const { payment, order, lines } = await lockPaymentAndOrder(tx, orderId);
  if (order.status === "canceled") return;
  if (order.total > 0) {
    throw preconditionFailed("already_paid", "This order has been paid. Refund it instead.");
  }
  if (lines.some((line) => line.shipped > 0)) {
    throw preconditionFailed("already_shipped", "This order has a parcel. Undo that first.");
  }
  await changeUnits(tx, lines, (line) => ({ calledOff: line.quantity }));
  await releaseOrder(tx, payment, true);
  const movement = { kind: "sale_canceled", sourceId: payment.id, card: 0, credit: 0 } as const;
  await recordMovement(tx, payment, movement);
  const facts = { order, lines, shop: await readShop(tx) };
  const explanation = "We have canceled this order. You have not been charged.";
  await outbox.queue(tx, canceledMail(outbox, facts, explanation));
}
