import { and, eq, ne } from "drizzle-orm";
import { offeredMethods } from "@/lib/payment-methods";
import { orderNumber } from "@/lib/protocol";
import type { Database } from "../db/client";
import { fromNow, inOrder } from "../db/sql";
import type { KeyedContext, KeyedRequest, ScopedKey } from "../idempotency/key";
import { Refusal } from "../refusal";
import { type Intent, intentParams, type Means, type PurchaseSummary } from "../stripe/intent";
import { returnUrlOf } from "./bank-return";
import type { Clock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { checkFailureLimit, createInFlightWait } from "./failure-limit";
import type { PaymentRecord } from "./forgotten";
import { checkHeadStart, headStartIntentId, takeHeadStart } from "./head-start";
import { soleMethod } from "./identify";
import { deriveId } from "./installation";
import { bindKey, rebindKey, takeOverKey } from "./keys";
import { outcomeOf, type PaymentAnswer, paymentFailed } from "./outcome";
import { type Payment, paymentKeys, payments } from "./schema";
import type { Progress } from "./steps";
import { startIfSwept } from "./sweep";
import { carryOn } from "./transitions";

/** Each key that joins is a permanent row. */
const MAX_KEYS_PER_PAYMENT = 500;

export interface Checkout {
  /** Null where a second payment is a second purchase, as with a top-up. */
  cartId: string | null;
  /** All of the buyer's ids, for a purchase with no cart that a guest can begin. */
  customerIds?: string[];
  /** Runs only for a key that is new, in its transaction. */
  price(tx: Database): Promise<Purchase>;
  /** Must judge a digest by the request alone, or a retry could get another answer. */
  isAskedFor?(digest: string): boolean;
}

export interface Purchase extends PurchaseSummary, Means {
  /** What Stripe charges. If that is nothing, Stripe is never called. */
  amount: number;
  /** What `placeOrder` takes from the wallet. */
  creditAmount: number;
  currency: string;
  /** Those that the merchant has switched on. */
  enabledMethods: readonly string[];
  /** The shop's address, to which a bank sends the customer back. */
  origin: string;
  clientHash: string;
  /** Kept with the payment, so that a key which joins it can be told if it asked for another thing. */
  digest?: string;
  /** As JSON. Stripe keeps it, and `onForgottenPayment` gets it back if the order is lost. */
  order: object;
  /** Runs only for a new payment, in its transaction. Throwing undoes the payment. */
  placeOrder(payment: Payment): Promise<void>;
}

/** Makes the body of a keyed mutation that takes money. A failed payment is thrown, as a 402. */
export function createCharge(
  deps: PaymentDependencies,
  advance: (payment: Payment, clock: Clock, intent?: Intent) => Promise<Progress>,
) {
  const whenAllowed = createInFlightWait(deps.config.idempotency.waitMs);

  return async function charge(
    { request, transaction }: Pick<KeyedContext, "request" | "transaction">,
    checkout: Checkout,
  ): Promise<PaymentAnswer> {
    const start = () => transaction((tx) => startPayment(deps, tx, request, checkout));
    const { payment, clock, intent } = await whenAllowed(() => startIfSwept(deps, start));
    deps.timeline.record(payment.id, { kind: "attempt", key: request.key });
    // Another tab's key must not revive a payment that its own tab may have seen canceled.
    const isOwn = payment.id === paymentIdOf(deps.installationId, request, checkout.cartId);
    if (intent) deps.timeline.record(payment.id, { kind: "head_start" });
    const progress = await advance(
      isOwn ? await carryOn(deps.db, payment) : payment,
      clock,
      intent,
    );
    const outcome = outcomeOf(progress);
    if (outcome.status === "failed") throw paymentFailed(progress.payment);
    const hasOtherDetails =
      payment.digest !== null && checkout.isAskedFor?.(payment.digest) === false;
    return hasOtherDetails ? { ...outcome, hasOtherDetails } : outcome;
  };
}

/** By the cart where there is one, since a sign-in between two tries changes the customer. */
const paymentIdOf = (installationId: string, scope: ScopedKey, cartId: string | null) =>
  deriveId(installationId, "payment", cartId ?? scope.customerId, scope.key);

/** A purchase's row and its parameters at Stripe. A head start and its Pay must get the same. */
export function planPayment(
  { installationId, config }: PaymentDependencies,
  { customerId, key, fingerprint }: ScopedKey & { fingerprint?: string },
  cartId: string | null,
  purchase: Purchase,
) {
  const { amount, creditAmount, currency, clientHash, digest, order, savedMethodId } = purchase;
  const id = paymentIdOf(installationId, { customerId, key }, cartId);
  const orderId = deriveId(installationId, "order", id);
  const facts = { id, orderId, customerId, cartId, amount, creditAmount, currency, digest };
  // The fingerprint covers the token, which a head start lacks. A cart's digest stands for the rest.
  const record: PaymentRecord = { ...facts, key, ...(!digest && { fingerprint }), order };
  const methods = offeredMethods(purchase.enabledMethods, purchase);
  return {
    ...{ ...facts, mode: config.mode, clientHash },
    method: amount > 0 && !savedMethodId ? soleMethod(methods) : undefined,
    stripeParams: intentParams({
      ...{ ...purchase, paymentId: id, orderId, cartId, installationId, record, methods },
      description: `Order ${orderNumber(orderId)}: ${purchase.description}`,
      returnUrl: returnUrlOf(config, purchase.origin, id),
    }),
  };
}

/**
 * Returns the key's payment: the one it had, the one its cart already has, or a new one. Two
 * unique indexes decide, so this holds with no middleware in front.
 */
async function startPayment(
  deps: PaymentDependencies,
  tx: Database,
  request: KeyedRequest,
  { cartId, customerIds = [], price }: Checkout,
): Promise<{ payment: Payment; clock: Clock; intent?: Intent }> {
  const { installationId, config } = deps;
  const id = paymentIdOf(installationId, request, cartId);
  const { clock, earlier } = await bindKey(tx, request, { paymentId: id });
  if (earlier?.payment) return { payment: earlier.payment, clock };
  if (earlier) throw paymentFailed();
  const asGuest = await takeOverKey(tx, request, customerIds);
  if (asGuest) return { payment: asGuest, clock };

  const purchase = await price(tx);
  const plan = planPayment(deps, request, cartId, purchase);
  const [[payment], [headStart] = []] = await inOrder(
    tx,
    tx
      .insert(payments)
      .values({
        ...{ ...plan, intentId: headStartIntentId(id) },
        // The reconciler leaves it to this request until then.
        nextCheckAt: fromNow(config.idempotency.leaseMs),
      })
      .onConflictDoNothing()
      .returning(),
    ...(cartId ? [takeHeadStart(tx, id)] : []),
  );
  if (!payment) return { payment: await joinPayment(tx, request, cartId), clock };

  await purchase.placeOrder(payment);
  if (headStart) checkHeadStart(headStart, plan.stripeParams);
  if (plan.amount > 0) await checkFailureLimit(tx, payment, config.limits);
  return { payment, clock, intent: headStart?.intent ?? undefined };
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
