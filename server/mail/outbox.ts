import { and, desc, eq, sql } from "drizzle-orm";
import { users } from "../auth/schema";
import type { Config } from "../config";
import type { Database } from "../db/client";
import { mails } from "./schema";

/** Plain text only, so nothing that a user typed can become markup. */
export interface Message {
  subject: string;
  body: string;
}

/** Queues mail with the caller's transaction. No mail server is involved, so none can hold it up. */
export function createOutbox({ mail, publicUrl }: Config) {
  const isOn = mail.transport !== "off";
  return {
    link: (path: string) => publicUrl + path,

    async queue(
      tx: Database,
      message: Message & { recipient: string; orderId?: string; id?: string },
    ) {
      if (isOn) await tx.insert(mails).values(message);
    },

    /** False if the mail may have left already. */
    async withdraw(tx: Database, id: string): Promise<boolean> {
      const { count } = await tx.delete(mails).where(and(eq(mails.id, id), eq(mails.checks, 0)));
      return count === 1;
    },

    async queueForStaff(tx: Database, { subject, body }: Message) {
      if (!isOn) return;
      await tx.execute(sql`insert into ${mails} (recipient, subject, body)
        select ${users.email}, ${subject}, ${body} from ${users} where ${users.isStaff}`);
    },
  };
}

export type Outbox = ReturnType<typeof createOutbox>;

/** For the inbox page under `next dev`. */
export function listRecentMail(db: Database) {
  return db.select().from(mails).orderBy(desc(mails.createdAt)).limit(50);
}
