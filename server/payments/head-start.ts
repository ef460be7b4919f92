import { and, eq, sql } from "drizzle-orm";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import type { Database } from "../db/client";
import { fromNow, prepared, skipDiskFlush } from "../db/sql";
import { preconditionFailed, unavailable } from "../refusal";
import { takeDueRows } from "../runtime/work-list";
import type { IntentParams } from "../stripe/intent";
import { KEY_CONFLICT } from "../stripe/outcome";
import type { PaymentDependencies } from "./dependencies";
import { isSwept } from "./installation";
import { headStarts, payments } from "./schema";
import { findPayment } from "./transitions";

// While the browser tokenizes, the server creates the unconfirmed intent, under the key and the
// parameters that Pay would use. It holds nothing, and its client secret never leaves, so it cannot
// charge. None of its commits waits for the disk: without its row, Pay gets the intent as a replay.

/** An honest click uses its own within a second. Past this, Pay creates the intent itself. */
const MAX_UNUSED_PER_NETWORK = 50;

type HeadStart = typeof headStarts.$inferSelect;

export async function makeHeadStart(
  { db, stripe }: PaymentDependencies,
  { id, clientHash, stripeParams }: { id: string; clientHash: string; stripeParams: IntentParams },
): Promise<void> {
  // The row comes first, so that the intent is canceled even if this process dies during the call.
  const added = db.$with("added", { id: headStarts.id }).as(sql`
    insert into ${headStarts} (id, params, client_hash, next_check_at)
    select ${id}::uuid, ${JSON.stringify(stripeParams.create)}::text::json, ${clientHash}, ${fromNow(RESEND_WINDOW_MS)}
    where (select count(*) from ${headStarts} where client_hash = ${clientHash}) < ${MAX_UNUSED_PER_NETWORK}
      and not exists (select from ${payments} where id = ${id}) and ${isSwept}
    on conflict do nothing returning id`);
  const [isNew] = await prepared(db.with(added).select({ skipDiskFlush }).from(added));
  if (!isNew) return;
  const outcome = await stripe.createIntent(id, stripeParams);
  // A replay is the original reply, and the intent may have moved on since.
  if (outcome.kind !== "ok" || outcome.isReplay) return;
  await prepared(
    db
      .update(headStarts)
      .set({ intent: { ...outcome.value, clientSecret: undefined } })
      .where(eq(headStarts.id, id))
      .returning({ skipDiskFlush }),
  );
}

/** For a new payment's row. Null once the reconciler has come to cancel it. */
export const headStartIntentId = (id: string) =>
  sql`(select intent ->> 'id' from ${headStarts} where id = ${id} and checks = 0 for update)`;

/** Follows the payment's insert, and returns the head start that it took, if it took one. */
export const takeHeadStart = (tx: Database, id: string) =>
  tx
    .delete(headStarts)
    .where(
      and(
        eq(headStarts.id, id),
        sql`intent ->> 'id' = (select intent_id from ${payments} where id = ${id})`,
      ),
    )
    .returning();

/** Stripe has the key with the first parameters, as when a product was renamed during the click. */
export function checkHeadStart({ params }: HeadStart, { create }: IntentParams): void {
  if (JSON.stringify(params) === JSON.stringify(create)) return;
  throw preconditionFailed(
    "order_changed",
    "Your order changed while your payment was starting. You have not been charged.",
  );
}

/** For the reconciler: one task for each head start whose Pay has not come in the resend window. */
export async function takeUnusedHeadStarts(deps: PaymentDependencies, limit: number) {
  // Its Pay may have come, and been lost with a commit.
  await deps.sweep();
  const due = await takeDueRows(deps.db, headStarts, undefined, limit);
  return due.map((row) => async () => {
    if (await endHeadStart(deps, row))
      await deps.db.delete(headStarts).where(eq(headStarts.id, row.id));
  });
}

/** Null if Stripe made none, and undefined if it cannot say now. */
async function findIntentId({ stripe }: PaymentDependencies, { id, params, intent }: HeadStart) {
  if (intent) return intent.id;
  // The reply was lost, or Pay overtook it. Sending the same again names the intent.
  const created = await stripe.createIntent(id, { create: params });
  if (created.kind === "ok") return created.value.id;
  const isConflict = created.kind === "unknown" && created.cause === KEY_CONFLICT;
  return isConflict || created.kind === "refused" ? null : undefined;
}

/** False if it must be looked at again. */
async function endHeadStart(deps: PaymentDependencies, row: HeadStart): Promise<boolean> {
  const intentId = await findIntentId(deps, row);
  if (!intentId) return intentId === null;
  const payment = await findPayment(deps.db, row.id);
  if (payment?.intentId === intentId) return true;
  if (payment?.status === "pending" && !payment.intentId) return false;
  const { kind } = await deps.stripe.cancelIntent(row.id, intentId);
  return kind === "ok" || kind === "refused";
}

/** For the sweep. A lost Pay may have confirmed it, and it can be older than the sweep's lists go. */
export async function readHeadStartIntent(deps: PaymentDependencies, row: HeadStart) {
  const intentId = await findIntentId(deps, row);
  if (intentId === null) return undefined;
  const read = intentId ? await deps.stripe.retrieveIntent(intentId) : undefined;
  if (read?.kind === "ok") return read.value;
  if (read?.kind === "refused" && read.error.code === "resource_missing") return undefined;
  throw unavailable();
}
