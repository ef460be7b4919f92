import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { connection } from "next/server";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";
import { hasInbox } from "@/app/_lib/dev-tools";
import { LocalTime } from "@/app/orders/local-time";
import { listRecentMail } from "@/server/mail/outbox";
import { getServices } from "@/server/services";

export const metadata: Metadata = { title: "Inbox" };

export default async function InboxPage() {
  await connection();
  const { config, db } = await getServices();
  if (!(await hasInbox(config))) notFound();
  const mails = await listRecentMail(db);

  if (mails.length === 0) {
    return (
      <PageMessage
        icon="mail"
        title="No mail yet"
        detail="Buy something, and its receipt lands here."
      >
        <Link href="/" className="button">
          Browse the shop
        </Link>
      </PageMessage>
    );
  }
  return (
    <div className="mx-auto max-w-2xl space-y-4">
      <h1 className="title">Inbox</h1>
      <p className="text-muted">
        The shop's latest mail, to everyone. Set <code>SMTP_URL</code> to send it instead.
      </p>
      {mails.map(({ id, subject, recipient, createdAt, body }) => (
        <article key={id} className="panel p-5 text-sm wrap-anywhere sm:p-6">
          <h2 className="text-base font-semibold">{subject}</h2>
          <p className="mt-1 text-muted">
            To {recipient} · <LocalTime iso={createdAt.toISOString()} />
          </p>
          <p className="mt-4 border-t border-line pt-4 whitespace-pre-wrap">
            {withLinks(body, config.publicUrl)}
          </p>
        </article>
      ))}
    </div>
  );
}

/** Only the shop's own links, and as paths, so that they keep this browser's host and its cookies. */
function withLinks(text: string, publicUrl: string) {
  return text.split(/(https?:\/\/\S+)/).map((part, position) =>
    part.startsWith(`${publicUrl}/`) ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a mail never move
      <a key={position} href={part.slice(publicUrl.length)} className="link">
        {part}
      </a>
    ) : (
      part
    ),
  );
}
