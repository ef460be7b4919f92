import { randomUUID } from "node:crypto";
import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import type { Database } from "../../db/client";
import { onlyRow } from "../../db/sql";
import type { Outbox } from "../../mail/outbox";
import { mails } from "../../mail/schema";
import { readRefunds } from "../../payments/refunds/transitions";
import { payments } from "../../payments/schema";
import { preconditionFailed } from "../../refusal";
import type { Config } from "../../runtime/config";
import { orderNotFound } from "../lines";
import { debitMail, parcelMail, readMailFacts, receiptMail, refundMail } from "../mails";
import { readParcels } from "../parcels";
import { isNewsForCustomer } from "../refunds";
import { orders } from "../schema";

export const resendAnswer = z.object({
  status: z.literal("succeeded"),
  email: z.string(),
  /** False when SMTP_URL is off: the address was corrected, and nothing will be sent. */
  isQueued: z.boolean(),
  /** There is no receipt yet, so the mail is the one which says that the debit takes days. */
  isProcessing: z.literal(true).optional(),
});

/** Queues the receipt or a processing debit's mail again, to `email` from now on if one is given. */
export async function resendReceipt(
  { config, outbox }: { config: Config; outbox: Outbox },
  tx: Database,
  { orderId, email }: { orderId: string; email?: string },
): Promise<z.infer<typeof resendAnswer>> {
  // A refund's mail is written under the same lock, so none can follow to the old address.
  let [order] = await tx.select().from(orders).where(eq(orders.id, orderId)).for("no key update");
  if (!order) throw orderNotFound();
  // A debit that settles just now waits for that lock too, and then mails the new address.
  const payment = onlyRow(await tx.select().from(payments).where(eq(payments.orderId, orderId)));
  const isProcessing = payment.status === "processing";
  if (order.status !== "paid" && !isProcessing)
    throw preconditionFailed("not_paid", "Only a paid order has a receipt.");

  const isQueued = config.mail.transport !== "off";
  const isCorrection = email !== undefined && email !== order.email;
  if (isCorrection) {
    // The link that went to the wrong address must stop opening the order.
    const changes = { email, accessToken: randomUUID() };
    order = onlyRow(await tx.update(orders).set(changes).where(eq(orders.id, orderId)).returning());
    // Deleted, not marked: a send that is failing just now would put a marked row back in the queue.
    await tx.delete(mails).where(and(eq(mails.orderId, orderId), ne(mails.status, "sent")));
  } else if (!isQueued) {
    throw preconditionFailed("mail_off", "No receipt was sent, because SMTP_URL is off.");
  }

  const facts = { order, ...(await readMailFacts(tx, orderId)) };
  await outbox.queue(tx, (isProcessing ? debitMail : receiptMail)(outbox, facts, payment));
  if (isCorrection) {
    // News of parcels and refunds went to the wrong address too.
    for (const parcel of await readParcels(tx, [orderId])) {
      await outbox.queue(tx, parcelMail(outbox, facts, parcel));
    }
    for (const refund of (await readRefunds(tx, payment.id)).filter(isNewsForCustomer)) {
      await outbox.queue(tx, refundMail(outbox, facts, refund, payment));
    }
  }
  return {
    status: "succeeded",
    email: order.email,
    isQueued,
    ...(isProcessing && { isProcessing }),
  };
}
