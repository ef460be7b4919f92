import { randomUUID } from "node:crypto";
import { and, eq, ne } from "drizzle-orm";
import type { Database } from "../db/client";
import { fromNow } from "../db/sql";
import { type KeyedRequest, keyReused, type ScopedKey } from "../idempotency/key";
import { Refusal } from "../refusal";
import { intentParams } from "../stripe/intent";
import type { PaymentDependencies } from "./dependencies";
import { paymentFailed } from "./failure";
import { checkFailureLimit } from "./failure-limit";
import { type Payment, paymentKeys, payments } from "./schema";

export interface Purchase {
  cartId: string;
  amount: number;
  currency: string;
  confirmationToken: string;
  returnUrl: string;
  clientHash: string;
  /** Runs only for a new payment, in its transaction. Throwing undoes the payment. */
  placeOrder(payment: Payment): Promise<void>;
}

const isKey = ({ customerId, key }: ScopedKey) =>
  and(eq(paymentKeys.customerId, customerId), eq(paymentKeys.key, key));

/** Undefined for a key that was never used, and a null payment for one that was abandoned. */
export async function findByKey(db: Database, scope: ScopedKey) {
  const [found] = await db
    .select({ fingerprint: paymentKeys.fingerprint, payment: payments })
    .from(paymentKeys)
    .leftJoin(payments, eq(payments.id, paymentKeys.paymentId))
    .where(isKey(scope));
  return found;
}

/**
 * Returns the key's payment: the one it had, the one its cart already has, or a new one. Two
 * unique indexes decide, so this holds with no middleware in front.
 */
export async function startPayment(
  { installationId, config }: PaymentDependencies,
  tx: Database,
  request: KeyedRequest,
  describePurchase: () => Promise<Purchase>,
): Promise<Payment> {
  const paymentId = randomUUID();
  const { count: isNewKey } = await tx
    .insert(paymentKeys)
    .values({ ...request, paymentId })
    .onConflictDoNothing();
  if (!isNewKey) {
    const earlier = await findByKey(tx, request);
    if (!earlier?.payment) throw paymentFailed();
    if (earlier.fingerprint !== request.fingerprint) throw keyReused();
    return earlier.payment;
  }

  const purchase = await describePurchase();
  const { cartId, amount, currency, clientHash } = purchase;
  const orderId = randomUUID();
  const [payment] = await tx
    .insert(payments)
    .values({
      id: paymentId,
      customerId: request.customerId,
      cartId,
      orderId,
      amount,
      currency,
      mode: config.mode,
      clientHash,
      // Until then the request that made it is taken to be at work on it.
      nextCheckAt: fromNow(config.idempotency.leaseMs),
      stripeParams: intentParams({ ...purchase, paymentId, orderId, installationId }),
    })
    .onConflictDoNothing()
    .returning();
  if (!payment) return joinPayment(tx, request, cartId);

  await checkFailureLimit(tx, payment, config.limits);
  await purchase.placeOrder(payment);
  return payment;
}

/** The key stays bound to this payment even if it fails, so its retries never start another. */
async function joinPayment(tx: Database, scope: ScopedKey, cartId: string): Promise<Payment> {
  const [payment] = await tx
    .select()
    .from(payments)
    .where(and(eq(payments.cartId, cartId), ne(payments.status, "failed")));
  if (!payment) {
    throw new Refusal("CONFLICT", "Another payment for this cart has only just ended.", {
      reason: "payment_just_ended",
      retryAfterSeconds: 1,
    });
  }
  await tx.update(paymentKeys).set({ paymentId: payment.id }).where(isKey(scope));
  return payment;
}

/** Races with `startPayment` for the key's row. If this wins, the key can never have a payment. */
export async function closeKey(db: Database, scope: ScopedKey): Promise<Payment | undefined> {
  await db.insert(paymentKeys).values(scope).onConflictDoNothing();
  return (await findByKey(db, scope))?.payment ?? undefined;
}
