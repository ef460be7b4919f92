import { and, eq, gt, notInArray, type SQL, sql } from "drizzle-orm";
import type { Config } from "../config";
import type { Database } from "../db/client";
import { tooManyRequests } from "../refusal";
import { payments } from "./schema";

/**
 * Slows card testing, and is checked only for a payment that is new. It counts the payments' own
 * rows: they are shared by all instances, and record a failure whoever settled it.
 */
export async function checkFailureLimit(
  tx: Database,
  { customerId, clientHash }: { customerId: string; clientHash: string },
  limits: Config["limits"],
): Promise<void> {
  const hourAgo = sql`now() - interval '1 hour'`;
  // The limit is reached while there is a limit-th newest failure, and lifts when that ages out.
  const secondsBlocked = (isTheirs: SQL, limit: number) =>
    tx
      .select({ seconds: sql`ceil(extract(epoch from ${payments.settledAt} - (${hourAgo})))` })
      .from(payments)
      .where(
        and(
          isTheirs,
          sql`${payments.status} = 'failed'`,
          notInArray(payments.cancelReason, ["provider_error", "canceled_by_shop", "refunded"]),
          gt(payments.settledAt, hourAgo),
        ),
      )
      .orderBy(sql`${payments.settledAt} desc`)
      .offset(limit - 1)
      .limit(1);

  const [row] = await tx.execute<{ seconds: number | null }>(sql`select greatest(
    ${secondsBlocked(eq(payments.customerId, customerId), limits.failuresPerCustomer)},
    ${secondsBlocked(eq(payments.clientHash, clientHash), limits.failuresPerAddress)}
  )::int as seconds`);
  if (row?.seconds) {
    throw tooManyRequests("Too many payments have failed. You have not been charged.", row.seconds);
  }
}
