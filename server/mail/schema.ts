import { sql } from "drizzle-orm";
import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { createdAt } from "../db/schema";
import { checkSchedule } from "../runtime/work-list";

/** The outbox. A mail is queued in the transaction that it reports on, and sent afterwards. */
export const mails = pgTable(
  "mails",
  {
    /** Also the Message-ID, so a mail that is sent twice is known for the same one. */
    id: uuid().primaryKey().defaultRandom(),
    recipient: text().notNull(),
    subject: text().notNull(),
    body: text().notNull(),
    /** Set on a mail to a customer about an order. */
    orderId: uuid(),
    /** `unconfirmed` was never acknowledged, and may have arrived. Only staff send it again. */
    status: text({ enum: ["queued", "sent", "rejected", "unconfirmed"] })
      .notNull()
      .default("queued"),
    lastError: text(),
    /** How many tries may have delivered it. Counted before each, in case the process dies. */
    unanswered: integer().notNull().default(0),
    createdAt: createdAt(),
    ...checkSchedule(),
  },
  (table) => [
    index("mails_due").on(table.nextCheckAt).where(sql`${table.status} = 'queued'`),
    index("mails_undelivered").on(table.createdAt).where(sql`${table.status} <> 'sent'`),
    index("mails_by_order").on(table.orderId),
    index("mails_by_age").on(table.createdAt),
  ],
);

export type Mail = typeof mails.$inferSelect;
