import { createTransport } from "nodemailer";
import type { Mail } from "./schema";

const CONNECT_TIMEOUT_MS = 15_000;
/** RFC 5321, 4.5.3.2.6: a server may take this long to acknowledge a mail that it is delivering. */
const REPLY_TIMEOUT_MS = 10 * 60_000;
export const LONGEST_SEND_MS = 12 * 60_000;

export interface SendFailure {
  /**
   * `not_taken` is temporary, and nothing was delivered. After `no_reply` and `cut_off` the
   * server had the whole mail, and gave no answer.
   */
  kind: "bad_address" | "not_taken" | "no_reply" | "cut_off";
  message: string;
  code?: string;
  responseCode?: number;
}

type SmtpError = Error & {
  code?: string;
  command?: string;
  response?: string;
  responseCode?: number;
};

/** Returns a function that sends one mail, and resolves to undefined if the server accepted it. */
export function connectSmtp(url: string, from: string, host: string) {
  const transport = createTransport({
    url,
    connectionTimeout: CONNECT_TIMEOUT_MS,
    greetingTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: REPLY_TIMEOUT_MS,
  });
  // A mail's text is read to its end only once the server has asked for it.
  const handedOver = new Set<string | undefined>();
  transport.use("stream", ({ data, message }, done) => {
    message.processFunc((text) => text.once("end", () => handedOver.add(data.messageId)));
    done();
  });

  return async ({ id, recipient, ...mail }: Mail): Promise<SendFailure | undefined> => {
    const messageId = `<${id}@${host}>`;
    const signal = AbortSignal.timeout(LONGEST_SEND_MS);
    try {
      await transport.sendMail({
        ...{ from, to: { name: "", address: recipient }, messageId, signal },
        ...{ subject: mail.subject, text: mail.body, date: mail.createdAt },
      });
      return undefined;
    } catch (error) {
      const { message, code, responseCode } = error as SmtpError;
      const details = { message, code, responseCode };
      if (handedOver.has(messageId) && !responseCode) {
        return {
          kind: code === "ETIMEDOUT" || signal.aborted ? "no_reply" : "cut_off",
          ...details,
        };
      }
      return { kind: isBadAddress(error as SmtpError) ? "bad_address" : "not_taken", ...details };
    } finally {
      handedOver.delete(messageId);
    }
  };
}

/** Servers also refuse a recipient for a missing login, a denied relay or a suspended account. */
function isBadAddress({ command, response = "", responseCode = 0 }: SmtpError): boolean {
  if (command !== "RCPT TO" || responseCode < 500) return false;
  const status = response.match(/^\d{3}[ -](5\.\d+\.\d+)/)?.[1];
  // RFC 3463: a bad, moved or disabled mailbox, or a bad domain. 5.1.7 and 5.1.8 are about the sender.
  if (status) return /^5\.(1\.([1-46]|10)|2\.1)$/.test(status);
  return [550, 551, 553].includes(responseCode) && !/relay|auth|sender/i.test(response);
}
