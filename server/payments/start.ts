import { randomUUID } from "node:crypto";
import { and, eq, ne } from "drizzle-orm";
import type { Database } from "../db/client";
import { fromNow } from "../db/sql";
import type { KeyedRequest, ScopedKey } from "../idempotency/key";
import { Refusal } from "../refusal";
import { intentParams } from "../stripe/intent";
import type { PaymentDependencies } from "./dependencies";
import { paymentFailed } from "./failure";
import { checkFailureLimit } from "./failure-limit";
import { bindKey, rebindKey } from "./keys";
import { type Payment, paymentKeys, payments } from "./schema";

/** Each key that joins is a permanent row. */
const MAX_KEYS_PER_PAYMENT = 500;

export interface Purchase {
  /** Null where a second payment is a second purchase, as with a top-up. */
  cartId: string | null;
  /** What the card is charged. If that is nothing, Stripe is never called. */
  amount: number;
  /** What `placeOrder` takes from the wallet. */
  creditAmount: number;
  currency: string;
  confirmationToken: string | undefined;
  returnUrl: string;
  clientHash: string;
  /** Kept with the payment, so that a key which joins it can be told if it asked for another thing. */
  digest?: string;
  /** Runs only for a new payment, in its transaction. Throwing undoes the payment. */
  placeOrder(payment: Payment): Promise<void>;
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
  const earlier = await bindKey(tx, request, { paymentId });
  if (earlier?.payment) return earlier.payment;
  if (earlier) throw paymentFailed();

  const purchase = await describePurchase();
  const { cartId, amount, creditAmount, currency, clientHash, digest } = purchase;
  const orderId = randomUUID();
  const [payment] = await tx
    .insert(payments)
    .values({
      ...{ id: paymentId, customerId: request.customerId, cartId, orderId },
      ...{ amount, creditAmount, currency, mode: config.mode, clientHash, digest },
      // Until then the request that made it is taken to be at work on it.
      nextCheckAt: fromNow(config.idempotency.leaseMs),
      stripeParams: intentParams({ ...purchase, paymentId, orderId, installationId }),
    })
    .onConflictDoNothing()
    .returning();
  if (!payment) return joinPayment(tx, request, cartId);

  await Promise.all([
    amount > 0 && checkFailureLimit(tx, payment, config.limits),
    purchase.placeOrder(payment),
  ]);
  return payment;
}

/** The key stays bound to this payment even if it fails, so its retries never start another. */
async function joinPayment(
  tx: Database,
  scope: ScopedKey,
  cartId: string | null,
): Promise<Payment> {
  const [payment] = cartId
    ? await tx
        .select()
        .from(payments)
        .where(and(eq(payments.cartId, cartId), ne(payments.status, "failed")))
    : [];
  if (!payment) {
    throw new Refusal("CONFLICT", "Another payment for this cart has only just ended.", {
      reason: "payment_just_ended",
      retryAfterSeconds: 1,
    });
  }
  if (
    (await tx.$count(paymentKeys, eq(paymentKeys.paymentId, payment.id))) >= MAX_KEYS_PER_PAYMENT
  ) {
    throw new Refusal("TOO_MANY_REQUESTS", "This cart already has a payment. See your orders.", {
      reason: "too_many_keys",
    });
  }
  await rebindKey(tx, scope, payment.id);
  return payment;
}
