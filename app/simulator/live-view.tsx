"use client";

import { Badge } from "@/app/_components/badge";
import { Fact } from "@/app/_components/breakdown";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useMoney } from "@/app/_hooks/use-shop";
import { Section } from "@/app/admin/_components/section";
import type { Activity, Exchange, LabCharge, LabState } from "@/lib/lab";
import { rulesOf } from "@/lib/payment-methods";
import { orderNumber } from "@/lib/protocol";
import { Problem, useLabCommand, useLabState } from "./lab-client";

const COUNTS = [
  ["requests", "Requests"],
  ["replays", "Replays"],
  ["stripeCalls", "Stripe calls"],
  ["charges", "Charges"],
] as const;

const MONEY_LISTS = [
  ["charges", "Latest charges"],
  ["processing", "Debits still processing"],
  ["silentDebits", "Taken and given back by the bank"],
] as const;

export function LiveView({ initial }: { initial: LabState }) {
  const { data, error } = useLabState(initial, { isLive: true });
  const { counts, rows, money } = data.activity;
  const command = useLabCommand();
  return (
    <Section
      title="Live view"
      detail="A replay is a request answered from its key. A head start pays nothing, so it is listed but not counted as a request. Charges are counted at the simulator, not in the shop's tables."
    >
      <Problem title="This view is out of date" error={error} />
      <dl className="grid grid-cols-2 gap-2 sm:grid-cols-4">
        {COUNTS.map(([count, label]) => (
          <div
            key={count}
            className={`rounded-xl p-3 ${count === "charges" ? "bg-brand-soft text-brand" : "bg-paper"}`}
          >
            <dt className="text-xs font-medium">{label}</dt>
            <dd className="text-2xl font-semibold tabular-nums">{counts[count]}</dd>
          </div>
        ))}
      </dl>
      {MONEY_LISTS.map(
        ([list, title]) =>
          money[list].length > 0 && <Amounts key={list} title={title} items={money[list]} />,
      )}
      <div className="mt-4 flex flex-wrap items-center justify-between gap-x-4">
        <h3 className="font-semibold">Traffic, newest first</h3>
        <button type="button" onClick={() => command.mutate({ do: "clear" })} className="link py-2">
          Clear the view
        </button>
      </div>
      {rows.length === 0 ? (
        <p className="border-t border-line py-10 text-center text-muted">
          Nothing yet. Pay at the checkout, and each request shows up here.
        </p>
      ) : (
        <ol
          aria-label="Traffic"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
          tabIndex={0}
          className="relative max-h-144 divide-y divide-line overflow-y-auto border-t border-line"
        >
          {rows.map((row) => (
            <ExchangeRow key={row.id} row={row} />
          ))}
        </ol>
      )}
    </Section>
  );
}

function Amounts({ title, items }: { title: string; items: LabCharge[] }) {
  const money = useMoney();
  return (
    <>
      <h3 className="mt-5 font-semibold">{title}</h3>
      <dl className="mt-2 space-y-1.5">
        {items.map(({ id, orderId, method, amount, currency }) => (
          <Fact
            key={id}
            name={`${orderId ? `Order ${orderNumber(orderId)}` : id}, ${rulesOf(method).phrase}`}
          >
            {money(amount, currency)}
          </Fact>
        ))}
      </dl>
    </>
  );
}

const LEGS: Record<Exchange["leg"], string> = {
  "browser-shop": "Browser to shop",
  "browser-stripe": "Browser to Stripe",
  "shop-stripe": "Shop to Stripe",
  "stripe-shop": "Webhook",
};

/** Enough of each id to see that two keys are the same. */
const shorten = (key: string) => key.replace(/([\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/g, "$1…");

function ExchangeRow({ row }: { row: Activity["rows"][number] }) {
  const { leg, name, key, at, times, status, isReplay, lost } = row;
  // The server does not know the browser's time zone.
  const time = useHydrated() && `${new Date(at).toLocaleTimeString("en-GB")} · `;
  return (
    <li className="flex items-start justify-between gap-3 py-2.5">
      <div className="min-w-0">
        <p className="font-medium">
          {name}
          {times > 1 && <span className="whitespace-nowrap text-brand"> × {times}</span>}
        </p>
        <p className="text-xs text-muted">
          {time}
          {LEGS[leg]}
          {key && (
            <>
              {" · "}
              <code className="inline-block">{shorten(key)}</code>
            </>
          )}
        </p>
      </div>
      <div className="flex max-w-2/5 shrink-0 flex-wrap justify-end gap-1">
        {lost && <Badge tone="problem">{lost === "reply" ? "Reply lost" : "Dropped"}</Badge>}
        {isReplay && <Badge tone="good">Replayed</Badge>}
        {status !== null && <Badge tone={status < 400 ? "quiet" : "problem"}>{`${status}`}</Badge>}
        {status === null && !lost && <Badge tone="waiting">Waiting</Badge>}
      </div>
    </li>
  );
}
