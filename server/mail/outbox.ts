import { randomUUID } from "node:crypto";
import { and, desc, eq, sql } from "drizzle-orm";
import { mailboxOf } from "../auth/email";
import { spendHourly } from "../auth/rate-limit";
import { users } from "../auth/schema";
import type { Database } from "../db/client";
import { prepared, together } from "../db/sql";
import type { Config } from "../runtime/config";
import { mails } from "./schema";

/** Plain text only, so nothing that a user typed can become markup. */
export interface Message {
  subject: string;
  body: string;
}

const RECEIPTS_PER_HOUR = 10;
const LAST_RECEIPT = `This address has had ${RECEIPTS_PER_HOUR} receipts within an hour, so no more are mailed until that hour is over. Further orders still count, and the shop can send you their receipts.`;

/** Queues mail with the caller's transaction. No mail server is involved, so none can hold it up. */
export function createOutbox({ mail, publicUrl }: Config) {
  const isOn = mail.transport !== "off";
  return {
    link: (path: string) => publicUrl + path,

    async queue(
      tx: Database,
      message: Message & { recipient: string; orderId?: string; id?: string },
    ) {
      if (isOn) await prepared(tx.insert(mails).values(message));
    },

    /**
     * Anyone can order in a stranger's name, so past a limit for the mailbox the receipt is left out.
     * All other mail is caused by staff, is for staff, or has a limit of its own.
     */
    async queueReceipt(tx: Database, receipt: Message & { recipient: string; orderId: string }) {
      if (!isOn) return;
      const id = randomUUID();
      // Queued before the count is known, which saves nearly every payment a round trip.
      const [left] = await together(
        tx,
        () => spendHourly(tx, "receipts", RECEIPTS_PER_HOUR, mailboxOf(receipt.recipient)),
        () => prepared(tx.insert(mails).values({ ...receipt, id })),
      );
      const body = `${receipt.body}\n\n${LAST_RECEIPT}`;
      if (left === 0) await tx.update(mails).set({ body }).where(eq(mails.id, id));
      if (left < 0) await tx.delete(mails).where(eq(mails.id, id));
    },

    /** False if the mail may have left already. */
    async withdraw(tx: Database, id: string): Promise<boolean> {
      const { count } = await tx.delete(mails).where(and(eq(mails.id, id), eq(mails.checks, 0)));
      return count === 1;
    },

    async queueForStaff(tx: Database, { subject, body }: Message) {
      if (!isOn) return;
      // Drizzle's own insert from a select needs a value for every column.
      const queued = tx.$with("queued", { id: mails.id }).as(sql`
        insert into ${mails} (recipient, subject, body)
        select ${users.email}, ${subject}, ${body} from ${users} where ${users.isStaff} returning id`);
      await prepared(tx.with(queued).select().from(queued));
    },
  };
}

export type Outbox = ReturnType<typeof createOutbox>;

/** For the inbox page under `next dev`. */
export function listRecentMail(db: Database) {
  return db.select().from(mails).orderBy(desc(mails.createdAt)).limit(50);
}
