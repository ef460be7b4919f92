import { and, eq, isNotNull, isNull, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import type { Outbox } from "../mail/outbox";
import type { Logger } from "../runtime/log";
import { count } from "../runtime/telemetry";
import { alarms } from "./schema";

export interface Alarm {
  kind:
    | "stray_charge"
    | "forgotten_charge"
    | "wrong_amount"
    | "sweep_failed"
    | "stripe_refused"
    | "intent_unreadable"
    | "event_failed"
    | "refund_unknown"
    | "refund_failed"
    | "over_refunded";
  /** The Stripe object or the payment that it is about. Each raises an alarm of a kind once. */
  subject: string;
  paymentId?: string;
  message: string;
}

export interface AlarmDependencies {
  log: Logger;
  outbox: Outbox;
}

/**
 * For what the app cannot put right by itself, and a person must look at. With `canRecur`, an alarm
 * that staff have marked as dealt with is raised again.
 */
export async function raiseAlarm(
  { db, log, outbox }: AlarmDependencies & { db: Database },
  alarm: Alarm,
  { canRecur = false } = {},
) {
  const isNew = await db.transaction(async (tx) => {
    const { count } = await tx
      .insert(alarms)
      .values(alarm)
      .onConflictDoUpdate({
        target: [alarms.kind, alarms.subject],
        set: { message: alarm.message, createdAt: sql`now()`, resolvedAt: null },
        setWhere: canRecur ? isNotNull(alarms.resolvedAt) : sql`false`,
      });
    const body = `${alarm.message}\n\n${outbox.link("/admin/attention")}`;
    if (count)
      await outbox.queueForStaff(tx, {
        subject: `Needs attention: ${alarm.kind.replaceAll("_", " ")}`,
        body,
      });
    return count === 1;
  });
  if (!isNew) return;
  log.error({ alarm: alarm.kind, paymentId: alarm.paymentId }, alarm.message);
  count("alarms", { kind: alarm.kind });
}

export async function resolveAlarms(db: Database, paymentId: string): Promise<void> {
  await db
    .update(alarms)
    .set({ resolvedAt: sql`now()` })
    .where(and(eq(alarms.paymentId, paymentId), isNull(alarms.resolvedAt)));
}

export function strayCharge(intentId: string, paymentId?: string): Alarm {
  return {
    kind: "stray_charge",
    subject: intentId,
    paymentId,
    message: `Stripe charged ${intentId} for this shop, and no paid order accounts for it.`,
  };
}
