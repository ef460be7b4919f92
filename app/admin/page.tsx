import type { Metadata } from "next";
import Link from "next/link";
import { notFoundIfRefused } from "@/app/_lib/not-found-if-refused";
import { MAX_SEARCH_LENGTH } from "@/lib/protocol";
import { OrderList } from "./_components/order-list";
import { Section } from "./_components/section";
import { AttentionCount, Charts } from "./_components/summary";
import { requireStaff } from "./_lib/require-staff";

export const metadata: Metadata = { title: "Console" };

export default async function OverviewPage(props: {
  searchParams: Promise<{ q?: string; cursor?: string }>;
}) {
  const { admin } = await requireStaff("/admin");
  const { q: query, cursor } = await props.searchParams;
  const [{ orders, nextCursor }, summary] = await Promise.all([
    admin.search({ query, cursor }).catch(notFoundIfRefused),
    // Someone who is searching has a customer waiting, and wants the results first.
    query || cursor ? undefined : Promise.all([admin.attention(), admin.stats()]),
  ]);

  return (
    <div className="space-y-6">
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2">
        <h1 className="title">Console</h1>
        <p className="flex gap-4 text-sm">
          <a href="/api/admin/export/payments.csv" className="link py-2">
            Export payments
          </a>
          <a href="/api/admin/export/refunds.csv" className="link py-2">
            Export refunds
          </a>
        </p>
      </div>
      <SearchForm query={query} />
      {summary && <AttentionCount {...summary[0]} />}
      {summary && <Charts {...summary[1]} />}
      <Section title={query ? `Orders matching “${query.trim()}”` : "Orders, newest first"}>
        {orders.length > 0 ? (
          <OrderList orders={orders} />
        ) : (
          <p className="text-muted">
            {query
              ? "None. The start of an email is enough, but an id must be whole."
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
          Search by email, order number, payment or Stripe id, or idempotency key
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
