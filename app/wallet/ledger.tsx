import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@/app/_components/link";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Wallet } from "@/app/_lib/api";
import { messageOf } from "@/app/_lib/client";
import { LocalTime } from "@/app/orders/local-time";
import { orderNumber } from "@/lib/protocol";
import { fetchWallet } from "./use-wallet";

type Entry = Wallet["entries"][number];

const DESCRIPTIONS: Record<Entry["kind"], string> = {
  top_up: "Added by top-up",
  spend: "Used for an order",
  spend_returned: "Returned, as the payment didn't go through",
  refund: "Refunded as credit",
  top_up_refund: "Refunded to you",
  top_up_refund_failed: "Returned, as the refund didn't reach you",
  chargeback: "Taken back by your bank",
  chargeback_won: "Returned, as your bank's claim has ended",
};

export function Ledger({ email, wallet }: { email: string; wallet: Wallet }) {
  const { nextCursor } = wallet;
  // By where the first page ends, so that a new entry cannot leave a gap before the second.
  const earlier = useInfiniteQuery({
    queryKey: ["wallet", email, { before: nextCursor }],
    queryFn: ({ pageParam }) => fetchWallet(email, pageParam),
    initialPageParam: nextCursor ?? undefined,
    getNextPageParam: (page) => page.nextCursor,
    ...{ enabled: false, retry: false, networkMode: "always" },
  });
  const pages = [wallet, ...(earlier.data?.pages ?? [])];
  const isHydrated = useHydrated();
  return (
    <section aria-labelledby="activity" className="panel p-5 text-sm sm:p-6">
      <h2 id="activity" className="text-base font-semibold">
        Activity
      </h2>
      {wallet.entries.length === 0 && (
        <p className="mt-3 text-muted">Credit that you add or use is listed here.</p>
      )}
      <ul className="divide-y divide-line">
        {pages
          .flatMap((page) => page.entries)
          .map((entry) => (
            <LedgerLine key={entry.id} {...entry} />
          ))}
      </ul>
      {pages.at(-1)?.nextCursor && (
        <button
          type="button"
          disabled={!isHydrated}
          // Not `disabled`, which would drop the keyboard's focus.
          aria-disabled={earlier.isFetching}
          onClick={() => earlier.fetchNextPage({ cancelRefetch: false })}
          className="button-quiet mt-4 w-full"
        >
          Show older activity
        </button>
      )}
      {earlier.error && (
        <p role="alert" className="mt-2 text-danger">
          {messageOf(earlier.error)}
        </p>
      )}
    </section>
  );
}

function LedgerLine({ kind, amount, balanceAfter, currency, orderId, createdAt }: Entry) {
  const money = useMoney();
  return (
    <li className="flex justify-between gap-4 py-3 last:pb-0">
      <div>
        <p className="font-medium">{DESCRIPTIONS[kind]}</p>
        <p className="mt-0.5 text-xs text-muted">
          <LocalTime iso={createdAt} /> ·{" "}
          <Link href={`/orders/${orderId}`} className="link">
            {orderNumber(orderId)}
          </Link>
        </p>
      </div>
      <div className="text-right whitespace-nowrap tabular-nums">
        <p className={`font-medium ${amount > 0 ? "text-brand" : ""}`}>
          {`${amount > 0 ? "+" : "−"}${money(Math.abs(amount), currency)}`}
        </p>
        <p className="mt-0.5 text-xs text-muted">{`Balance ${money(balanceAfter, currency)}`}</p>
      </div>
    </li>
  );
}
