import { and, count, eq, gte, sql, sum } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { timelineEntries } from "../payments/schema";
import { orders } from "../shop/schema";
import { readShop } from "../shop/settings";

const DAYS = 30;
const DAY_MS = 86_400_000;

const dayOf = (time: PgColumn) => sql<string>`((${time} at time zone 'UTC')::date)::text`;

/** One entry for each of the last 30 days in UTC, ending with today. */
export async function readStats(db: Database) {
  const start = new Date((Math.floor(Date.now() / DAY_MS) - DAYS + 1) * DAY_MS);
  const { currency } = await readShop(db);
  const [sales, replays] = await Promise.all([
    db
      .select({
        day: dayOf(orders.createdAt),
        orders: count(),
        sales: sum(orders.total).mapWith(Number),
        refunded: sum(orders.refunded).mapWith(Number),
      })
      .from(orders)
      .where(
        and(
          gte(orders.createdAt, start),
          eq(orders.status, "paid"),
          // Store credit becomes a sale when it is spent. Counting its top-up too would double it.
          eq(orders.kind, "purchase"),
          eq(orders.currency, currency),
        ),
      )
      .groupBy(sql`1`),
    db
      .select({ day: dayOf(timelineEntries.at), duplicates: count() })
      .from(timelineEntries)
      .where(and(gte(timelineEntries.at, start), sql`${timelineEntries.event}->>'kind' = 'replay'`))
      .groupBy(sql`1`),
  ]);

  const days = Array.from({ length: DAYS }, (_, index) => {
    const day = new Date(start.getTime() + index * DAY_MS).toISOString().slice(0, 10);
    const isThatDay = (row: { day: string }) => row.day === day;
    const nothing = { day, orders: 0, sales: 0, refunded: 0, duplicates: 0 };
    return { ...nothing, ...sales.find(isThatDay), ...replays.find(isThatDay) };
  });
  return { currency, days };
}
