import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { formatMoney } from "@/lib/money";
import { rulesOf } from "@/lib/payment-methods";
import { findAccountCustomerId, restoreCustomer } from "../auth/customers";
import type { Database } from "../db/client";
import { unavailable } from "../refusal";
import type { Intent } from "../stripe/intent";
import { unpackRecord } from "../stripe/metadata";
import { raiseAlarm, strayCharge } from "./alarms";
import { readClock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { soleMethod } from "./identify";
import { callForEach } from "./list-forgotten";
import { paymentKeys, payments, stripeCustomers } from "./schema";
import { advancePayment } from "./steps";
import { findPayment, updateUnsettled } from "./transitions";

/** All that is needed to put a payment's rows back. It travels in the intent's metadata. */
const paymentRecord = z.object({
  id: z.uuid(),
  orderId: z.uuid(),
  customerId: z.uuid(),
  cartId: z.uuid().nullable(),
  amount: z.int(),
  creditAmount: z.int(),
  currency: z.string(),
  digest: z.string().optional(),
  key: z.string(),
  fingerprint: z.string().optional(),
  order: z.unknown(),
});

export type PaymentRecord = z.infer<typeof paymentRecord>;

/**
 * For an intent of this shop that no row has. One that can still be canceled is. One that has
 * charged, or may yet, gets its payment and its order back, both pending. It is never refunded from
 * here, or a copy of the database would refund real sales. False if it can never charge.
 */
export async function recoverIntent(
  deps: PaymentDependencies,
  seen: Intent,
  usedToken?: string,
): Promise<boolean> {
  const intent = seen.status.startsWith("requires_") ? await cancel(deps, seen) : seen;
  const record = paymentRecord.safeParse(unpackRecord(intent.metadata)).data;
  const isLost = record && !(await findPayment(deps.db, record.id));
  if (intent.status === "canceled") {
    const mayRedirect = seen.methodTypes.some((type) => rulesOf(type).flow === "redirect");
    if (isLost && mayRedirect && (usedToken || seen.status === "requires_action")) {
      await recordCancel(deps, { ...seen, status: intent.status }, record, usedToken);
    }
    return false;
  }

  if (isLost) {
    if (record.cartId) await endEarlierPayment(deps, record.cartId);
    await rebuild(deps, intent, record);
  }
  const payment = record && (await findPayment(deps.db, record.id));
  if (payment?.intentId !== intent.id) await raiseAlarm(deps, strayCharge(intent.id, payment?.id));
  return true;
}

/** Cancels those of these intents that were never confirmed, and gives the ones that are left. */
export async function cancelUntried(deps: PaymentDependencies, intents: Intent[]) {
  const untried = intents.filter((it) => it.status === "requires_payment_method" && !it.lastError);
  const ended = await callForEach(untried, (it) => cancel(deps, it));
  const canceled = new Set(ended.filter((it) => it.status === "canceled").map((it) => it.id));
  return intents.filter((it) => !canceled.has(it.id));
}

/** The intent as it then stands. One that its customer has at their bank may not be cancelable. */
async function cancel({ stripe }: PaymentDependencies, { id, paymentId }: Intent): Promise<Intent> {
  const canceled = await stripe.cancelIntent(paymentId ?? id, id);
  if (canceled.kind === "ok") return canceled.value;
  if (canceled.kind !== "refused") throw unavailable();
  // It has succeeded meanwhile, or someone else has canceled it.
  const read = await stripe.retrieveIntent(id);
  if (read.kind !== "ok") throw unavailable();
  const { status, redirectUrl } = read.value;
  const isHeldByBank = redirectUrl && canceled.error.code === "payment_intent_unexpected_state";
  if (status.startsWith("requires_") && !isHeldByBank) throw unavailable();
  return read.value;
}

/**
 * A customer who was at their bank may yet be debited, and with no row would be told "not charged".
 * So theirs comes back, to fail. It leaves the cart alone, which may have another payment by now.
 */
async function recordCancel(
  deps: PaymentDependencies,
  intent: Intent,
  record: PaymentRecord,
  usedToken: string | undefined,
): Promise<void> {
  await rebuild(deps, intent, { ...record, cartId: null }, usedToken);
  const payment = await findPayment(deps.db, record.id);
  if (payment) await advancePayment(deps, payment, "webhook", await readClock(deps.db), intent);
}

/** A cart gets another payment only after a failure, so that failure was forgotten too. */
async function endEarlierPayment(deps: PaymentDependencies, cartId: string): Promise<void> {
  const { status, cancelReason, reviewReason } = payments;
  const keptReason = sql`case when ${reviewReason} is not null then ${cancelReason} end`;
  const [earlier] = await deps.db
    .select()
    .from(payments)
    .where(and(eq(payments.cartId, cartId), inArray(status, ["pending", "processing"])));
  // Not a reason for which its token is traced, since that may have paid for the later payment.
  const changes = { cancelReason: sql`coalesce(${keptReason}, 'canceled')` };
  const ending = earlier && (await updateUnsettled(deps.db, earlier, sql`true`, changes));
  if (!ending) return;
  const { setback } = await advancePayment(deps, ending, "webhook", await readClock(deps.db));
  if (setback && setback !== "blocked") throw unavailable();
}

async function rebuild(
  deps: PaymentDependencies,
  intent: Intent,
  record: PaymentRecord,
  usedToken?: string,
) {
  const isCanceled = intent.status === "canceled";
  const { key, fingerprint, order, ...facts } = record;
  const { id: paymentId, customerId, amount, currency } = record;
  const insert = async (tx: Database, cartId: string | null) => {
    const [inserted] = await tx
      .insert(payments)
      .values({
        ...{ ...facts, cartId, intentId: intent.id, reviewReason: "forgotten" },
        ...{ mode: deps.config.mode, clientHash: "", method: soleMethod(intent.methodTypes) },
        stripeParams: { create: { amount, currency }, confirm: { confirmation_token: usedToken } },
        cancelReason: isCanceled ? "interrupted" : null,
        // Its customer may have been told that it is accepted, and must hear if it fails.
        acceptedAt: intent.status === "processing" ? sql`now()` : null,
      })
      .onConflictDoNothing()
      .returning();
    return inserted;
  };

  await deps.db.transaction(async (tx) => {
    await restoreCustomer(tx, customerId);
    const { stripeCustomerId: stripeId } = intent;
    const accountId = stripeId && (await findAccountCustomerId(tx, customerId));
    if (stripeId && accountId) {
      const row = { customerId: accountId, mode: deps.config.mode, stripeId };
      await tx.insert(stripeCustomers).values(row).onConflictDoNothing();
    }
    // The key comes first, as in `startPayment`, or the two could deadlock. It may have been abandoned since.
    await tx
      .insert(paymentKeys)
      .values({ customerId, key, fingerprint, paymentId })
      .onConflictDoUpdate({
        target: [paymentKeys.key, paymentKeys.customerId],
        set: { fingerprint, paymentId },
        setWhere: isNull(paymentKeys.paymentId),
      });
    // If the cart has been paid for again, this charge is an order of its own for staff to refund.
    const payment = (await insert(tx, record.cartId)) ?? (await insert(tx, null));
    if (!payment) return;
    const purchase = await deps.onForgottenPayment(tx, payment, order);
    deps.timeline.record(paymentId, { kind: "rebuilt" });
    if (isCanceled) return;
    await raiseAlarm(
      { ...deps, db: tx },
      {
        kind: "forgotten_charge",
        subject: intent.id,
        paymentId,
        message: `The database lost a charge of ${formatMoney(intent.amount, intent.currency)} (${intent.id}): ${purchase}. Accept it or refund it.`,
      },
    );
  });
}
