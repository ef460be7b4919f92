"use client";

import { Field } from "@/app/_components/field";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-shop";
import { FIGURES, type Figure } from "@/lib/books";
import type { Stats } from "../_lib/types";
import { counted } from "../_lib/words";
import { DailyChart } from "./daily-chart";
import { Section } from "./section";

const EXPORTS = {
  "movements.csv": "Export movements",
  "payments.csv": "Export payments",
  "refunds.csv": "Export refunds",
  "order-lines.csv": "Export order lines",
};

/** The figures for one period, and the exports that add up to them. */
export function Books({ stats, error }: { stats: Stats; error?: string }) {
  const { from, to, isByMonth, days, otherCurrencies } = stats;
  return (
    <div className="grid items-start gap-6 md:grid-cols-2">
      {[stats, ...otherCurrencies].map((books) => (
        <Sales key={books.currency} {...books} isByMonth={isByMonth} />
      ))}
      <div className="grid min-w-0 gap-6">
        <Section
          title="Period and exports"
          detail="In each export, a column adds up to the figure of its name. Days are in UTC."
        >
          <form
            key={`${from} ${to}`}
            action="/admin"
            className="grid grid-cols-1 gap-3 sm:grid-cols-2"
          >
            <Field label="From" type="date" name="from" defaultValue={from} />
            <Field label="To" type="date" name="to" defaultValue={to} error={error} />
            <button type="submit" className="button-quiet">
              Show
            </button>
            <Link href="/admin?from=&to=" className="button-quiet">
              All time
            </Link>
          </form>
          <p className="mt-3 flex flex-wrap gap-x-4">
            {Object.entries(EXPORTS).map(([file, label]) => (
              <a
                key={file}
                href={`/api/admin/export/${file}?from=${from}&to=${to}`}
                className="link py-2"
              >
                {label}
              </a>
            ))}
            <Link href="/admin/credit" className="link py-2">
              Who holds credit
            </Link>
          </p>
        </Section>
        <DailyChart
          title="Duplicates absorbed"
          detail="Repeated requests that moved no money"
          isByMonth={isByMonth}
          points={days.map(({ day, duplicates }) => ({ day, value: duplicates }))}
          format={(count) => count.toLocaleString("en-US")}
        />
      </div>
    </div>
  );
}

function Sales(props: Pick<Stats, "currency" | "days" | "totals" | "isByMonth">) {
  const { currency, days, totals, isByMonth } = props;
  const money = useMoney();
  return (
    <DailyChart
      title={`Net sales in ${currency.toUpperCase()}`}
      detail={`From ${counted(totals.orders, "order")}, after refunds and chargebacks`}
      isByMonth={isByMonth}
      points={days.map(({ day, netSales }) => ({ day, value: netSales }))}
      format={(amount) => money(amount, currency)}
    >
      <dl className="mt-4 divide-y divide-line border-t border-line tabular-nums">
        {(Object.keys(FIGURES) as Figure[]).map((name) => (
          <div key={name} className="flex justify-between gap-4 py-2">
            <dt>{FIGURES[name].label}</dt>
            <dd className="shrink-0">{money(totals[name], currency)}</dd>
          </div>
        ))}
      </dl>
    </DailyChart>
  );
}
