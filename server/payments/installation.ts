import { sql } from "drizzle-orm";
import { v5 as nameBasedId } from "uuid";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import type { PaymentMode } from "../runtime/config";
import { SetupError } from "../runtime/settings";
import { databaseTimeMs } from "./clock";
import { installation, payments } from "./schema";

/**
 * Changes with whatever can lose commits: a restart or a failover changes the start time, a copy
 * has another oid, and a restore in place gives the table a new file.
 */
export const thisDatabase = sql<string>`concat_ws(' ',
  extract(epoch from pg_postmaster_start_time()),
  (select oid from pg_database where datname = current_database()),
  pg_relation_filenode('payments'))`;

/** False from a possible loss of commits until the database has been compared with Stripe. */
export const isSwept = sql<boolean>`exists (select from ${installation} where swept_database = ${thisDatabase})`;

export const selectSweepState = (db: Database) =>
  db.select({ isSwept, nowMs: databaseTimeMs }).from(installation);

export class SweepIsDue extends Error {}

/** The same for the same names, and unique across the shops that share a Stripe account. */
export const deriveId = (installationId: string, ...names: string[]) =>
  nameBasedId(names.join("/"), installationId);

/** Returns the installation's id. Refuses to mix real money with any other in one database. */
export function registerInstallation(db: Database, mode: PaymentMode): Promise<string> {
  return db.transaction(async (tx) => {
    // A new installation has nothing at Stripe to have forgotten.
    await tx
      .insert(installation)
      .values({ mode, sweptDatabase: thisDatabase })
      .onConflictDoNothing();
    const known = onlyRow(await tx.select().from(installation).for("update"));
    if (known.mode === mode) return known.id;

    const [anyPayment] = await tx.select({ id: payments.id }).from(payments).limit(1);
    if (anyPayment && (known.mode === "live" || mode === "live")) {
      throw new SetupError(
        `This database holds ${known.mode} payments, and these settings would add ${mode} ones. ` +
          "Live payments need a database of their own: change DATABASE_URL or the Stripe keys.",
      );
    }
    await tx.update(installation).set({ mode });
    return known.id;
  });
}
