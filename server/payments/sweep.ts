import { and, eq, isNull, not, sql } from "drizzle-orm";
import { z } from "zod";
import type { Database } from "../db/client";
import { fromNow, isAnyOf, onlyRow, prepared } from "../db/sql";
import { unavailable } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import type { Intent } from "../stripe/intent";
import type { StripeRefund } from "../stripe/refund";
import { type Clock, clockFrom, readClock } from "./clock";
import type { PaymentDependencies } from "./dependencies";
import { cancelUntried, recoverIntent } from "./forgotten";
import { readHeadStartIntent } from "./head-start";
import { isSwept, SweepIsDue, selectSweepState, thisDatabase } from "./installation";
import { callForEach, listForgotten } from "./list-forgotten";
import { recordStripeRefunds } from "./refunds/transitions";
import { headStarts, installation, payments, refunds } from "./schema";
import { advancePayment } from "./steps";
import { findPaymentByIntent, updateUnsettled } from "./transitions";

// A failover or a restore can lose the last commits, and Stripe remembers what they did. So whenever
// the database may be another than before, Stripe's newest objects are compared with it. Until then
// no payment or refund starts, no intent is confirmed, and nothing new is called "not charged".

/** How far the database's clock may be ahead of Stripe's. */
const CLOCK_MARGIN_SECONDS = 3_600;
/** How long the reconciler leaves an interrupted payment for its request to be sent again. */
const RETRY_GRACE_MS = 30_000;

const seconds = (time: unknown) => sql`floor(extract(epoch from ${time}))`.mapWith(Number);

/** Runs a transaction that binds a key, and again after the sweep if `bindKey` finds one due. */
export async function startIfSwept<Started>(
  { sweep }: PaymentDependencies,
  start: () => Promise<Started>,
): Promise<Started> {
  return start().catch(async (error) => {
    if (!(error instanceof SweepIsDue)) throw error;
    await sweep();
    return start().catch((again) =>
      Promise.reject(again instanceof SweepIsDue ? unavailable() : again),
    );
  });
}

export function createSweep(given: Omit<PaymentDependencies, "sweep">): () => Promise<Clock> {
  // A step inside the sweep must not wait for the sweep.
  const deps = { ...given, sweep: () => readClock(given.db) };
  const share = createSharing<void>();
  return async () => {
    for (;;) {
      const { isSwept, nowMs } = onlyRow(await prepared(selectSweepState(deps.db)));
      if (isSwept) return clockFrom(nowMs);
      await share("sweep", () => sweep(deps)).result;
    }
  };
}

/** Any number of instances may run it at once, and it can be interrupted at any line. */
async function sweep(deps: PaymentDependencies): Promise<void> {
  const { db, log } = deps;
  await interruptUnsent(db);
  // A lost commit came after every commit that is remembered. A rebuilt row is as new as its sweep.
  const newest = sql`greatest(${installation.createdAt}, ${installation.sweptAt},
    (select max(created_at) from payments where review_reason is null))`;
  const awaitingIntent = sql`(select min(created_at) from payments where status = 'pending' and intent_id is null)`;
  const { database, since, oldestWaiting } = onlyRow(
    await db
      .select({
        database: thisDatabase,
        since: seconds(sql`least(${newest}, ${awaitingIntent})`),
        oldestWaiting: seconds(awaitingIntent),
      })
      .from(installation),
  );
  const from = since - CLOCK_MARGIN_SECONDS;
  await sweepIntents(deps, from, oldestWaiting ?? Infinity);
  await sweepRefunds(deps, from);
  await db
    .update(installation)
    .set({ sweptDatabase: database, sweptAt: sql`now()` })
    .where(and(eq(thisDatabase, database), not(isSwept)));
  log.info("Compared the database with Stripe");
}

/**
 * A payment with no intent fails without a trace at Stripe, so its customer may have been told "not
 * charged" by a commit that was lost. It is canceled, unless its request is sent again first.
 */
async function interruptUnsent(db: Database): Promise<void> {
  const hasChanged = sql`exists (select from ${installation} where swept_database <> ${thisDatabase})`;
  await db
    .update(payments)
    .set({ cancelReason: "interrupted", nextCheckAt: fromNow(RETRY_GRACE_MS) })
    .where(
      and(
        sql`${payments.status} = 'pending' and ${payments.amount} > 0`,
        ...[isNull(payments.intentId), isNull(payments.cancelReason), hasChanged],
      ),
    );
}

async function sweepIntents(deps: PaymentDependencies, since: number, readTo: number) {
  const { db, stripe, installationId } = deps;
  const { intentId, cancelReason, reviewReason } = payments;
  const newest = await listForgotten<Intent>(
    deps,
    (after) => stripe.listIntents(after, since),
    // What a sweep has attached or rebuilt is no sign that older intents are remembered.
    (ids) =>
      db
        .select({ id: intentId, created: seconds(payments.createdAt) })
        .from(payments)
        .where(and(isAnyOf(intentId, ids), isNull(cancelReason), isNull(reviewReason))),
    { readTo, isOurs: (it) => it.installationId === installationId && it.status !== "canceled" },
  );
  const unused = await db.select().from(headStarts);
  const unlisted = unused.filter(({ id }) => !newest.some((it) => it.paymentId === id));
  const older = await callForEach(unlisted, (row) => readHeadStartIntent(deps, row));
  const listed = [...older.flatMap((it) => (it && it.status !== "canceled" ? it : [])), ...newest];
  // Rows that are still waiting for their intent. Of two for one row, only the newer can have charged.
  for (const intent of listed.toReversed()) {
    const id = z.uuid().safeParse(intent.paymentId).data;
    if (id) await updateUnsettled(db, { id }, isNull(intentId), { intentId: intent.id });
  }
  const ids = listed.map((it) => it.id);
  const attached = await db.select({ id: intentId }).from(payments).where(isAnyOf(intentId, ids));
  const unattached = listed.filter((it) => !attached.some(({ id }) => id === it.id));
  for (const intent of await cancelUntried(deps, unattached)) {
    if (!(await findPaymentByIntent(db, intent.id))) await recoverIntent(deps, intent);
  }
  const unusedIds = unused.map((it) => it.id);
  await db.delete(headStarts).where(isAnyOf(headStarts.id, unusedIds));
}

async function sweepRefunds(deps: PaymentDependencies, since: number): Promise<void> {
  const { db, stripe } = deps;
  const { stripeRefundId: id } = refunds;
  const seen = await listForgotten<StripeRefund>(
    deps,
    (after) => stripe.listRefunds(after, undefined, since),
    (ids) =>
      db
        .select({ id, created: seconds(refunds.createdAt) })
        .from(refunds)
        .where(isAnyOf(id, ids)),
  );
  for (const refund of seen) {
    const found = refund.intentId && (await findPaymentByIntent(db, refund.intentId));
    if (!found) continue;
    // The row can be from before its charge.
    const { payment, setback } = await advancePayment(deps, found, "webhook", await deps.sweep());
    if (setback && setback !== "blocked") throw unavailable();
    if (payment.status === "succeeded") await recordStripeRefunds(deps, payment, [refund]);
  }
}
