import type { PaymentMode } from "../config";
import type { Database } from "../db/client";
import { installation } from "../db/schema";
import { onlyRow } from "../db/sql";
import { SetupError } from "../settings";
import { payments } from "./schema";

/** Returns the installation's id. Refuses to mix real money with any other in one database. */
export function registerInstallation(db: Database, mode: PaymentMode): Promise<string> {
  return db.transaction(async (tx) => {
    await tx.insert(installation).values({ mode }).onConflictDoNothing();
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
