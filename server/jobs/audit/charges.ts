import { and, eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { formatMoney } from "@/lib/money";
import type { Database } from "../../db/client";
import { isAnyOf, onlyRow } from "../../db/sql";
import { orders } from "../../orders/schema";
import { payments } from "../../payments/schema";
import { repaidBy } from "../../stripe/dispute";
import type { Intent } from "../../stripe/intent";
import type { AuditDependencies, Difference } from "./audit";
import { MAX_IN_GRACE, waitForReconciler } from "./grace";
import { pagesOf, readPatiently, secondsBefore } from "./stripe-reads";
import { createTally } from "./tally";

type Row = Awaited<ReturnType<typeof readRows>>[number];

function readRows(db: Database, where: SQL | undefined, isExpected: SQL = sql`true`) {
  const { id, cartId, orderId, intentId, status, amount, currency, reviewReason } = payments;
  return db
    .select({
      ...{ id, cartId, orderId, intentId, status, amount, currency, reviewReason },
      orderStatus: orders.status,
      // A debit whose event is lost is next read within a day, and is no difference until then.
      awaitsCheck: sql<boolean>`${status} = 'processing' and ${payments.nextCheckAt} > now() - interval '1 hour'`,
      isExpected: sql<boolean | null>`${isExpected}`,
    })
    .from(payments)
    .leftJoin(orders, eq(orders.id, orderId))
    .where(where);
}

/** Stripe lists an intent by its creation. The few that are charged later than this are read one by one. */
const LIST_OVERLAP_MS = 2 * 3_600_000;

/** Every charge must be a paid order for that amount, and every paid order a charge. */
export async function* auditCharges(deps: AuditDependencies): AsyncGenerator<Difference> {
  const { db, stripe, installationId, mode, since, onProgress } = deps;
  const { now } = onlyRow(await db.execute<{ now: string }>(sql`select now()::text`));
  // A payment that succeeds during the audit may be missing from a page that was read earlier.
  const isExpected = sql`${payments.status} = 'succeeded' and ${payments.mode} = ${mode} and ${payments.amount} > 0 and ${payments.settledAt} < ${now}
    and ${payments.settledAt} >= ${since?.toISOString() ?? "-infinity"}`;
  const listFrom = secondsBefore(since, LIST_OVERLAP_MS);
  const tally = createTally(db, payments.id, isExpected);
  const inFlight: Intent[] = [];
  let intentsRead = 0;

  for await (const intents of pagesOf((after) => stripe.listIntents(after, listFrom))) {
    const charges = intents.filter((intent) => intent.status === "succeeded");
    const ids = charges.map((charge) => charge.id);
    const rows = await readRows(db, isAnyOf(payments.intentId, ids), isExpected);
    const rowsByIntent = new Map(rows.map((row) => [row.intentId, row]));
    for (const charge of charges) {
      const row = rowsByIntent.get(charge.id);
      if (row?.isExpected) tally.add(row.id);
      if (row?.awaitsCheck) continue;
      if (row?.status === "failed" && (await isRefunded(stripe, charge))) continue;
      if (row?.status === "pending" && !row.reviewReason && inFlight.length < MAX_IN_GRACE) {
        inFlight.push(charge);
      } else if (row) {
        yield* compare(charge, row);
      } else if (charge.installationId === installationId && !(await isRefunded(stripe, charge))) {
        yield await describeStray(db, charge);
      }
    }
    intentsRead += intents.length;
    onProgress(`${intentsRead} PaymentIntents read`);
  }

  const inFlightIds = inFlight.map((it) => it.id);
  await waitForReconciler(db, payments, isAnyOf(payments.intentId, inFlightIds));
  for (const charge of inFlight) {
    const row = onlyRow(await readRows(db, eq(payments.intentId, charge.id)));
    if (!row.awaitsCheck) yield* compare(charge, row);
  }

  for (const isInGroup of await tally.shortGroups()) {
    for (const row of await readRows(db, isInGroup)) {
      const { intentId, orderId } = row;
      const intent = intentId && (await readPatiently(() => stripe.retrieveIntent(intentId)));
      if (intent && intent.status === "succeeded") {
        // Older than the list, and settled since.
        if (listFrom && intent.created < listFrom) yield* compare(intent, row);
        continue;
      }
      const message = `Order ${orderId} is paid, but Stripe has no charge for it.`;
      yield { kind: "paid_order_without_charge", subject: orderId, message };
    }
    onProgress("Looking for missing charges");
  }
}

function* compare(charge: Intent, row: Row): Generator<Difference> {
  const charged = `Stripe charged ${formatMoney(charge.amount, charge.currency)} (${charge.id})`;
  if (row.status !== "succeeded" || row.orderStatus !== "paid") {
    const message = `${charged}, but order ${row.orderId} is ${row.orderStatus ?? "missing"} and its payment is ${row.status}.`;
    yield { kind: "charge_without_paid_order", subject: charge.id, message };
  }
  if (charge.amount !== row.amount || charge.currency !== row.currency) {
    const message = `${charged}, but the payment for order ${row.orderId} is ${formatMoney(row.amount, row.currency)}.`;
    yield { kind: "wrong_amount", subject: row.orderId, message };
  }
}

/** A charge with no paid order is no difference once all of it has gone back. */
async function isRefunded(stripe: AuditDependencies["stripe"], charge: Intent): Promise<boolean> {
  let refunded = 0;
  for await (const page of pagesOf((after) => stripe.listRefunds(after, charge.id))) {
    for (const { status, amount } of page) if (status !== "failed") refunded += amount;
  }
  const disputes = await readPatiently(() => stripe.listDisputes(charge.id));
  // It has been erased since it was listed.
  if (!disputes) return true;
  for (const dispute of disputes.items) refunded += repaidBy(dispute);
  return refunded >= charge.amount;
}

async function describeStray(db: Database, charge: Intent): Promise<Difference> {
  const paymentId = z.uuid().safeParse(charge.paymentId).data;
  const [named] = paymentId ? await readRows(db, eq(payments.id, paymentId)) : [];
  const [paid] = named?.cartId
    ? await readRows(db, and(eq(payments.cartId, named.cartId), eq(payments.status, "succeeded")))
    : [];
  const charged = `Stripe charged ${formatMoney(charge.amount, charge.currency)} (${charge.id})`;
  const kind = paid ? "two_charges_for_a_cart" : "charge_without_paid_order";
  const message = paid
    ? `${charged} for a cart that ${paid.intentId} had paid for, as order ${paid.orderId}.`
    : `${charged} for this shop, and no order accounts for it.`;
  return { kind, subject: charge.id, message };
}
