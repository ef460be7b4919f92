import { and, eq, ne } from "drizzle-orm";
import { orderNumber } from "@/lib/protocol";
import type { Database } from "../db/client";
import { fromNow } from "../db/sql";
import type { KeyedRequest, ScopedKey } from "../idempotency/key";
import { Refusal } from "../refusal";
import { intentParams, type PurchaseSummary } from "../stripe/intent";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { paymentFailed } from "./failure";
import { checkFailureLimit } from "./failure-limit";
import type { PaymentRecord } from "./forgotten";
import { deriveId } from "./installation";
import { bindKey, rebindKey } from "./keys";
import { type Payment, paymentKeys, payments } from "./schema";

/** Each key that joins is a permanent row. */
const MAX_KEYS_PER_PAYMENT = 500;

export interface Checkout {
  /** Null where a second payment is a second purchase, as with a top-up. */
  cartId: string | null;
  /** Runs only for a key that is new, in its transaction. */
  price(tx: Database): Promise<Purchase>;
  /** Must judge a digest by the request alone, or a retry could get another answer. */
  isAskedFor?(digest: string): boolean;
}

export interface Purchase extends PurchaseSummary {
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
  /** As JSON. Stripe keeps it, and `onForgottenPayment` gets it back if the order is lost. */
  order: object;
  /** Runs only for a new payment, in its transaction. Throwing undoes the payment. */
  placeOrder(payment: Payment): Promise<void>;
}

/** By the cart where there is one, since a sign-in between two tries changes the customer. */
export const paymentIdOf = (installationId: string, scope: ScopedKey, cartId: string | null) =>
  deriveId(installationId, "payment", cartId ?? scope.customerId, scope.key);

/**
 * Returns the key's payment: the one it had, the one its cart already has, or a new one. Two
 * unique indexes decide, so this holds with no middleware in front.
 */
export async function startPayment(
  { installationId, config }: PaymentDependencies,
  tx: Database,
  request: KeyedRequest,
  { cartId, price }: Checkout,
  sweptClock: Promise<Clock>,
): Promise<{ payment: Payment; clock: Clock }> {
  const { customerId, key, fingerprint } = request;
  const id = paymentIdOf(installationId, request, cartId);
  const [clock, earlier] = await Promise.all([sweptClock, bindKey(tx, request, { paymentId: id })]);
  if (earlier?.payment) return { payment: earlier.payment, clock };
  if (earlier) throw paymentFailed();

  const purchase = await price(tx);
  const { amount, creditAmount, currency, clientHash, digest, order } = purchase;
  const orderId = deriveId(installationId, "order", id);
  const facts = { id, orderId, customerId, cartId, amount, creditAmount, currency, digest };
  const record: PaymentRecord = { ...facts, key, fingerprint, order };
  const [payment] = await tx
    .insert(payments)
    .values({
      ...{ ...facts, mode: config.mode, clientHash },
      // Until then the request that made it is taken to be at work on it.
      nextCheckAt: fromNow(config.idempotency.leaseMs),
      stripeParams: intentParams({
        ...{ ...purchase, paymentId: id, orderId, cartId, installationId, record },
        description: `Order ${orderNumber(orderId)}: ${purchase.description}`,
      }),
    })
    .onConflictDoNothing()
    .returning();
  if (!payment) return { payment: await joinPayment(tx, request, cartId), clock };

  await purchase.placeOrder(payment);
  if (amount > 0) await checkFailureLimit(tx, payment, config.limits);
  return { payment, clock };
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
