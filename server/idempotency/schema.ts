import { and, eq, sql } from "drizzle-orm";
import { index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { createdAt, instant } from "../db/schema";
import type { Given } from "../db/statement";

/**
 * A key is running while it has an owner with a lease, finished once it has an answer, and
 * otherwise free for a retry to take. There is no foreign key to the customer: checking one would
 * lock that row on every claim.
 */
export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    customerId: uuid().notNull(),
    key: text().notNull(),
    fingerprint: text().notNull(),
    owner: uuid(),
    leaseExpiresAt: instant().notNull(),
    /** Encrypted. */
    answer: text(),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.customerId, table.key] }),
    index("idempotency_keys_by_age").on(table.createdAt),
  ],
);

export const isLeased = sql<boolean>`${idempotencyKeys.leaseExpiresAt} > clock_timestamp()`;

export const isKey = ({ customerId, key }: Given<"customerId" | "key">) =>
  and(eq(idempotencyKeys.customerId, customerId), eq(idempotencyKeys.key, key));
