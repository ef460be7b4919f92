import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Database } from "../db/client";
import { orders } from "../shop/schema";
import { recipientTerms } from "./schema";

/** Selects the newest `limit` orders past the cursor whose recipient's name has every word typed. */
export function isForRecipient(
  db: Database,
  typed: string,
  { cursor, limit }: { cursor?: string | null; limit: number },
): SQL {
  const { term, createdAt, orderId } = recipientTerms;
  const named = alias(orders, "named");
  const selectNamed = db.select({ createdAt: named.createdAt, id: named.id }).from(named);
  // A subquery and not a join, so that PostgreSQL can only walk the terms' index.
  const hasEveryWord = db
    .select({ has: sql`name_words(${named.address} ->> 'name') @> (select name_words(${typed}))` })
    .from(named)
    .where(eq(named.id, orderId));
  const newest = db
    .select({ orderId })
    .from(recipientTerms)
    .where(
      and(
        sql`${term} = (select it from name_terms(${typed}) as it order by length(it) desc limit 1)`,
        cursor
          ? sql`(${createdAt}, ${orderId}) < ${selectNamed.where(eq(named.id, cursor))}`
          : undefined,
        sql`((select cardinality(name_words(${typed}))) <= 2 or ${hasEveryWord})`,
      ),
    )
    .orderBy(desc(createdAt), desc(orderId))
    .limit(limit);
  return sql`${orders.id} = any(array${newest})`;
}
