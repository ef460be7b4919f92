import { sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";

/** The time at the database. Ages are measured on it, because a server's own clock can be wrong. */
export type Clock = () => Date;

export const databaseTimeMs = sql`extract(epoch from clock_timestamp()) * 1000`.mapWith(Number);

/** Runs on from a reading of `databaseTimeMs`, on the monotonic clock. */
export function clockFrom(timeMs: number): Clock {
  const readAt = performance.now();
  return () => new Date(timeMs + performance.now() - readAt);
}

export async function readClock(db: Database): Promise<Clock> {
  const { ms } = onlyRow(await db.execute(sql`select ${databaseTimeMs} as ms`));
  return clockFrom(Number(ms));
}
