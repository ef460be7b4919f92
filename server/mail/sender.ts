import { and, eq, notInArray, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import type { Runtime } from "../runtime/runtime";
import { nextCheckTime, takeDueRows } from "../runtime/work-list";
import { type Mail, mails } from "./schema";
import { connectSmtp, LONGEST_SEND_MS, type SendFailure } from "./smtp";

/** Longer than a send can take, so that no other instance sends the same mail meanwhile. */
const HOLD_MS = LONGEST_SEND_MS + 60_000;
/** A slow server would otherwise be given a connection for every queued mail. */
const MAX_SENDS_AT_ONCE = 50;
/** One crash or reset earns a second try. A server that never answers must not get copy after copy. */
const MAX_UNANSWERED = 2;

const STATUS_AFTER: Record<SendFailure["kind"], Mail["status"]> = {
  bad_address: "rejected",
  no_reply: "unconfirmed",
  not_taken: "queued",
  cut_off: "queued",
};

export function createMailSender({ db, log, config }: Runtime) {
  const { transport, from } = config.mail;
  const sendBySmtp =
    typeof transport === "object" &&
    connectSmtp(transport.smtpUrl, from, new URL(config.publicUrl).hostname);
  let sending = 0;

  async function send(mail: Mail): Promise<unknown> {
    const update = (changes: PgUpdateSetSource<typeof mails>) =>
      db.update(mails).set(changes).where(eq(mails.id, mail.id));
    // With no SMTP the table itself is the inbox.
    if (!sendBySmtp) return update({ status: "sent", lastError: null });
    if (mail.unanswered >= MAX_UNANSWERED) return update({ status: "unconfirmed" });

    await update({ unanswered: mail.unanswered + 1 });
    const failure = await sendBySmtp(mail);
    if (!failure) return update({ status: "sent", lastError: null });
    const { message, ...cause } = failure;
    log.warn({ mailId: mail.id, ...cause }, "Could not send a mail");
    return update({
      status: STATUS_AFTER[failure.kind],
      lastError: message,
      nextCheckAt: nextCheckTime(mails),
      ...(failure.kind === "not_taken" && { unanswered: mail.unanswered }),
    });
  }

  return {
    /** For the reconciler: one task for each mail that is due. */
    async takeDue(limit: number) {
      const room = Math.min(limit, MAX_SENDS_AT_ONCE - sending);
      if (transport === "off" || room <= 0) return [];
      const due = await takeDueRows(db, mails, sql`${mails.status} = 'queued'`, room, HOLD_MS);
      return due.map((mail) => () => {
        sending++;
        return send(mail).finally(() => sending--);
      });
    },
  };
}

/** Puts a mail that was given up back in the queue. Any other is left as it is. */
export async function requeueMail(db: Database, id: string): Promise<void> {
  await db
    .update(mails)
    // Not 0 checks, which would mean that it was never sent.
    .set({ status: "queued", lastError: null, unanswered: 0, checks: 1, nextCheckAt: sql`now()` })
    .where(and(eq(mails.id, id), notInArray(mails.status, ["queued", "sent"])));
}
