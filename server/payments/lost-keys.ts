import { and, eq, isNotNull, lt, ne, or, sql } from "drizzle-orm";
import { signInRequired } from "../auth/customers";
import { installation } from "../db/schema";
import { unavailable } from "../refusal";
import type { PaymentDependencies } from "./dependencies";
import { recoverIntent } from "./forgotten";
import { findKeyUse, type HeldKey, rebindKey } from "./keys";
import { type Payment, payments } from "./schema";
import { findPaymentByIntent } from "./transitions";

/** What the holder of a key knows of the request that it was for. */
export interface Clues {
  cartId?: string;
  confirmationToken?: string;
  clientHash: string;
}

/**
 * A key with no payment may have had one in a commit that was lost. For after the sweep, and before
 * its holder is told that nothing was charged.
 */
export async function findLostPayment(
  deps: PaymentDependencies,
  held: HeldKey,
  clues: Clues,
): Promise<Payment | undefined> {
  const payment =
    (await findKeyUse(deps.db, held))?.payment ??
    (await findJoinedPayment(deps, clues)) ??
    (await findByToken(deps, clues));
  if (!payment) return undefined;
  // The guest who paid was forgotten too, and this browser has become another since.
  if (!held.customerIds.includes(payment.customerId)) throw signInRequired();
  for (const customerId of held.customerIds) {
    await rebindKey(deps.db, { customerId, key: held.key }, payment.id);
  }
  return payment;
}

/** A second tab's key leaves no trace at Stripe. It may have joined any payment from before the sweep. */
async function findJoinedPayment({ db }: PaymentDependencies, { cartId }: Clues) {
  if (!cartId) return undefined;
  const sweptAt = sql`(select swept_at from ${installation})`;
  const [payment] = await db
    .select()
    .from(payments)
    .where(
      and(
        and(eq(payments.cartId, cartId), ne(payments.status, "failed")),
        or(lt(payments.createdAt, sweptAt), isNotNull(payments.reviewReason)),
      ),
    );
  return payment;
}

async function findByToken(deps: PaymentDependencies, { confirmationToken, clientHash }: Clues) {
  if (!confirmationToken) return undefined;
  const { db, stripe, limits, installationId } = deps;
  await limits.tokenReads(clientHash);
  const use = await stripe.findTokenUse(confirmationToken);
  if (use.kind !== "ok") throw unavailable();
  if (!use.value) return undefined;
  const known = await findPaymentByIntent(db, use.value);
  if (known) return known;

  const intent = await stripe.retrieveIntent(use.value);
  if (intent.kind !== "ok") throw unavailable();
  if (intent.value.installationId !== installationId) return undefined;
  if (!(await recoverIntent(deps, intent.value))) return undefined;
  // A charge with no record cannot be rebuilt. Staff have an alarm, and the outcome stays unknown.
  return (await findPaymentByIntent(db, use.value)) ?? Promise.reject(unavailable());
}
