import { and, gte, lte, min, sql, sum } from "drizzle-orm";
import { figuresOf } from "@/lib/books";
import { readShop } from "../catalog/shop";
import type { Database } from "../db/client";
import { DAY_MS, type Period } from "./period";
import { dailyTotals as totals } from "./schema";

const USUAL_DAYS = 30;
/** A longer period is shown by month. */
const MAX_DAYS_SHOWN = 92;

const dayOf = (ms: number) => new Date(ms).toISOString().slice(0, 10);

type Row = Awaited<ReturnType<typeof readTotals>>[number];

/** Sums by currency and kind for each bar of the chart, which goes by its first day. */
function readTotals(db: Database, from: string, to: string, isByMonth: boolean) {
  const { day, currency, kind } = totals;
  const bar = isByMonth ? sql<string>`date_trunc('month', ${day}::timestamp)::date` : day;
  const total = (name: "movements" | "card" | "credit" | "duplicates") =>
    sum(totals[name]).mapWith(Number);
  return db
    .select({
      ...{ bar, currency, kind, movements: total("movements"), duplicates: total("duplicates") },
      ...{ card: total("card"), credit: total("credit") },
    })
    .from(totals)
    .where(and(gte(day, from), lte(day, to)))
    .groupBy(bar, currency, kind);
}

function addUp(rows: Row[]) {
  const count = (kind: Row["kind"]) =>
    rows.reduce((total, row) => total + (row.kind === kind ? row.movements : 0), 0);
  return {
    orders: count("sale") - count("sale_canceled"),
    ...figuresOf(rows.flatMap(({ kind, card, credit }) => (kind ? { kind, card, credit } : []))),
    duplicates: rows.reduce((total, row) => total + row.duplicates, 0),
  };
}

async function findFirstDay(db: Database) {
  const [first] = await db.select({ day: min(totals.day) }).from(totals);
  return first?.day;
}

/**
 * The books for a period, or for the last 30 days. `days` and `totals` are in the shop's currency,
 * and `otherCurrencies` has any that it sold in before.
 */
export async function readStats(db: Database, period?: Period) {
  const today = dayOf(Date.now());
  const asked = period ?? { from: dayOf(Date.parse(today) - (USUAL_DAYS - 1) * DAY_MS) };
  const start = asked.from ?? (await findFirstDay(db)) ?? today;
  const to = asked.to ?? dayOf(Math.max(Date.parse(start), Date.parse(today)));
  const from = dayOf(Math.min(Date.parse(start), Date.parse(to)));
  const daysUpTo = (last: string) => (Date.parse(last) - Date.parse(from)) / DAY_MS + 1;
  const isByMonth = daysUpTo(to) > MAX_DAYS_SHOWN;
  const [{ currency }, rows] = await Promise.all([
    readShop(db),
    readTotals(db, from, to, isByMonth),
  ]);

  const barOf = (day: string) => (isByMonth ? `${day.slice(0, 7)}-01` : day);
  // Days that are yet to come have no bar.
  const length = Math.max(Math.min(daysUpTo(to), daysUpTo(today)), 1);
  const bars = new Set(
    Array.from({ length }, (_, index) => barOf(dayOf(Date.parse(from) + index * DAY_MS))),
  );
  function booksIn(currency: string) {
    const own = rows.filter((row) => row.currency === currency || row.currency === null);
    const days = [...bars].map((day) => ({
      day,
      ...addUp(own.filter((row) => row.bar === day)),
    }));
    return { currency, days, totals: addUp(own) };
  }
  const others = new Set(rows.flatMap((row) => row.currency ?? []).filter((it) => it !== currency));
  return {
    from,
    to,
    isByMonth,
    ...booksIn(currency),
    otherCurrencies: [...others].sort().map(booksIn),
  };
}
