import { and, gte, lt } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";

export const DAY_MS = 86_400_000;

const DAY_RULE = "Give a date from 2000 to 2999, such as 2027-01-31.";
const day = z.iso.date(DAY_RULE).refine((text) => text.startsWith("2"), DAY_RULE);

/** Whole days in UTC, with both ends included. An end that is left out is open. */
export const periodInput = z
  .object({ from: day.optional(), to: day.optional() })
  .refine(({ from, to }) => !from || !to || from <= to, {
    path: ["to"],
    error: "The period ends before it starts.",
  });

export type Period = z.infer<typeof periodInput>;

export function isWithin(time: PgColumn, { from, to }: Period) {
  return and(
    from ? gte(time, new Date(from)) : undefined,
    to ? lt(time, new Date(Date.parse(to) + DAY_MS)) : undefined,
  );
}
