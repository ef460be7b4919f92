import { eq, sql } from "drizzle-orm";
import { figuresOf, type Movement } from "@/lib/books";
import type { Database } from "../db/client";
import { prepared } from "../db/sql";
import { orders } from "../orders/schema";
import type { Payment } from "../payments/schema";
import { movements } from "./schema";

/** Enters a movement in the books and in its order's totals. The caller has locked the payment. */
export async function recordMovement(
  tx: Database,
  { orderId, currency }: Pick<Payment, "orderId" | "currency">,
  movement: Movement & { sourceId: string },
): Promise<void> {
  const { refunded, chargedBack } = figuresOf([movement]);
  await prepared(tx.insert(movements).values({ ...movement, orderId, currency }));
  if (refunded === 0 && chargedBack === 0) return;
  await tx
    .update(orders)
    .set({
      refunded: sql`${orders.refunded} + ${refunded}`,
      chargedBack: sql`${orders.chargedBack} + ${chargedBack}`,
    })
    .where(eq(orders.id, orderId));
}

/**
 * Replaces each day's rows with their sums, so that the dashboard has few to read. It is one
 * statement, so a reader sees either the rows or the sums, and a row added meanwhile is left alone.
 */
export async function foldTotals(db: Database): Promise<void> {
  await db.execute(sql`
    with folded as (
      delete from daily_totals
      where day = any(array(select day from daily_totals group by day, currency, kind having count(*) > 1))
      returning *
    )
    insert into daily_totals (day, currency, kind, movements, card, credit, duplicates)
    select day, currency, kind, sum(movements), sum(card), sum(credit), sum(duplicates)
    from folded group by day, currency, kind`);
}
