import type { Metadata } from "next";
import Link from "next/link";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { MAX_SEARCH_LENGTH } from "@/lib/protocol";
import { periodInput } from "@/server/books/period";
import { AttentionCount } from "./_components/attention-items";
import { Books } from "./_components/books";
import { DebitCount } from "./_components/debit-count";
import { OrderList } from "./_components/order-list";
import { Section } from "./_components/section";
import { requireStaff } from "./_lib/staff";

export const metadata: Metadata = { title: "Console" };

export default async function OverviewPage(props: {
  searchParams: Promise<{ q?: string; cursor?: string; from?: string; to?: string }>;
}) {
  const { admin } = await requireStaff("/admin");
  const { q: query, cursor, from, to } = await props.searchParams;
  const period =
    (from ?? to) === undefined
      ? undefined
      : periodInput.safeParse({ from: from || undefined, to: to || undefined });
  const [{ orders, nextCursor }, summary] = await Promise.all([
    admin.search({ query, cursor }).catch(notFoundIfRefused),
    // Someone who is searching has a customer waiting, and wants the results first.
    query || cursor
      ? undefined
      : Promise.all([admin.attention(), admin.stats(period?.data), admin.debitCount()]),
  ]);

  return (
    <div className="space-y-6">
      <h1 className="title">Console</h1>
      <SearchForm query={query} />
      {summary && <AttentionCount {...summary[0]} />}
      {summary && <DebitCount count={summary[2]} />}
      {summary && <Books stats={summary[1]} error={period?.error?.issues[0]?.message} />}
      <Section title={query ? `Orders matching “${query.trim()}”` : "Orders, newest first"}>
        {orders.length > 0 ? (
          <OrderList orders={orders} />
        ) : (
          <p className="text-muted">
            {query
              ? "None. The start of an email is enough, but an id or a word of a name must be whole."
              : "There are none yet."}
          </p>
        )}
      </Section>
      {nextCursor && (
        <Link
          href={{ query: { ...(query && { q: query }), cursor: nextCursor } }}
          className="button-quiet"
        >
          Older orders
        </Link>
      )}
    </div>
  );
}

function SearchForm({ query }: { query?: string }) {
  return (
    <search>
      <form action="/admin">
        <label htmlFor="search" className="mb-1.5 block text-sm font-medium">
          Search by email, recipient, order number, payment or Stripe id, or idempotency key
        </label>
        <div className="flex gap-2">
          <input
            key={query}
            id="search"
            name="q"
            type="search"
            defaultValue={query}
            maxLength={MAX_SEARCH_LENGTH}
            autoCapitalize="none"
            spellCheck={false}
            className="input"
          />
          <button type="submit" className="button">
            Search
          </button>
        </div>
      </form>
    </search>
  );
}
