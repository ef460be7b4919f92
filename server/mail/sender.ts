import { eq, sql } from "drizzle-orm";
import { createTransport } from "nodemailer";
import type { Config } from "../config";
import type { Database } from "../db/client";
import { nextCheckTime, takeDueRows } from "../db/due";
import type { Logger } from "../log";
import { type Mail, mails } from "./schema";

const SMTP_TIMEOUT_MS = 15_000;
/** Longer than a send can take, so that no other instance sends the same mail meanwhile. */
const HOLD_MS = 120_000;

export function createMailSender({
  db,
  log,
  config,
}: {
  db: Database;
  log: Logger;
  config: Config;
}) {
  const { transport, from } = config.mail;
  const smtp =
    typeof transport === "object"
      ? createTransport({
          url: transport.smtpUrl,
          connectionTimeout: SMTP_TIMEOUT_MS,
          greetingTimeout: SMTP_TIMEOUT_MS,
          socketTimeout: SMTP_TIMEOUT_MS,
        })
      : undefined;

  async function send({ id, recipient, subject, body, createdAt }: Mail): Promise<void> {
    const update = db.update(mails);
    try {
      // With no SMTP the table itself is the inbox.
      await smtp?.sendMail({
        from,
        to: { name: "", address: recipient },
        subject,
        text: body,
        date: createdAt,
        messageId: `<${id}@${new URL(config.publicUrl).hostname}>`,
      });
    } catch (error) {
      const { message, code, command, responseCode = 0 } = error as SmtpError;
      log.warn({ mailId: id, code, responseCode }, "Could not send a mail");
      // Only a refusal of the address is final. A wrong password is a 5xx too, and can be mended.
      const isRejected = command === "RCPT TO" && responseCode >= 500;
      await update
        .set({
          status: isRejected ? "rejected" : "queued",
          lastError: message,
          nextCheckAt: nextCheckTime(mails),
        })
        .where(eq(mails.id, id));
      return;
    }
    await update.set({ status: "sent", lastError: null }).where(eq(mails.id, id));
  }

  return {
    /** For the reconciler: one task for each mail that is due. */
    async takeDue(limit: number) {
      if (transport === "off") return [];
      const due = await takeDueRows(db, mails, sql`${mails.status} = 'queued'`, limit, HOLD_MS);
      return due.map((mail) => () => send(mail));
    },
  };
}

type SmtpError = Error & { code?: string; command?: string; responseCode?: number };
