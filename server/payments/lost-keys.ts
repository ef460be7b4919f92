import { and, eq, isNotNull, lt, ne, or } from "drizzle-orm";
import { signInRequired } from "../auth/customers";
import { onlyRow } from "../db/sql";
import { unavailable } from "../refusal";
import type { PaymentDependencies } from "./dependencies";
import { recoverIntent } from "./forgotten";
import { isSwept } from "./installation";
import { findKeyUse, type HeldKey, rebindKey } from "./keys";
import { installation, type Payment, payments } from "./schema";
import { findPaymentByIntent } from "./transitions";

/** What the client remembers of the request that it sent under a key. */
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
  const payment = (await findKeyUse(deps.db, held))?.payment ?? (await findByToken(deps, clues));
  if (!payment) return undefined;
  requireOwn(held, payment);
  for (const customerId of held.customerIds) {
    await rebindKey(deps.db, { customerId, key: held.key }, payment.id);
  }
  return payment;
}

/** The guest who paid may have been forgotten too, and this browser have become another since. */
function requireOwn(held: HeldKey, payment: Payment): void {
  if (!held.customerIds.includes(payment.customerId)) throw signInRequired();
}

/** A second tab's key leaves no trace at Stripe. It may have joined any payment from before the sweep. */
export async function findJoinedPayment(
  { db }: PaymentDependencies,
  held: HeldKey,
  { cartId }: Clues,
): Promise<Payment | undefined> {
  if (!cartId) return undefined;
  const isJoinable = and(
    and(eq(payments.cartId, cartId), ne(payments.status, "failed")),
    or(lt(payments.createdAt, installation.sweptAt), isNotNull(payments.reviewReason)),
  );
  const found = onlyRow(
    await db
      .select({ isSwept, payment: payments })
      .from(installation)
      .leftJoin(payments, isJoinable),
  );
  // A failover has come since the caller's sweep.
  if (!found.isSwept) throw unavailable();
  if (found.payment) requireOwn(held, found.payment);
  return found.payment ?? undefined;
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
  const mayCharge = await recoverIntent(deps, intent.value, confirmationToken);
  const rebuilt = await findPaymentByIntent(db, use.value);
  // A charge with no record cannot be rebuilt. Staff have an alarm, and the outcome stays unknown.
  if (mayCharge && !rebuilt) throw unavailable();
  return rebuilt;
}
