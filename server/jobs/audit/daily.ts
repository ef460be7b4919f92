import { and, eq, isNotNull, notLike, or } from "drizzle-orm";
import { onlyRow } from "../../db/sql";
import { readClock } from "../../payments/clock";
import { alarms, installation } from "../../payments/schema";
import { SetupError } from "../../runtime/settings";
import type { Services } from "../../services";
import { jobs } from "../schema";
import { type AuditDependencies, auditStripe, type Difference } from "./audit";
import { auditSums } from "./sums";

export const DAILY_AUDIT_INTERVAL_MS = 24 * 3_600_000;
const FIRST_REACH_MS = 7 * DAILY_AUDIT_INTERVAL_MS;
/** `npm run audit` lists them all. */
const MAX_KEPT = 100;
/** Marks the subject of a difference with Stripe. The next audit will not look there, so it stays listed. */
const AT_STRIPE = "stripe";

const isThisJob = eq(jobs.name, "audit");

/**
 * Compares with Stripe what has happened since the last audit, because Stripe meters reads and old
 * objects can be erased. The database is checked whole. Staff are mailed any differences.
 */
export async function runDailyAudit(services: Services): Promise<void> {
  const { db, patientDb, config, outbox, log } = services;
  const startedAt = (await readClock(db))();
  const { installedAt, doneUntil } = onlyRow(
    await db
      .select({ installedAt: installation.createdAt, doneUntil: jobs.doneUntil })
      .from(installation)
      .leftJoin(jobs, isThisJob),
  );
  // The first turn comes with the first start, when there is nothing to compare.
  if (startedAt.getTime() - installedAt.getTime() < DAILY_AUDIT_INTERVAL_MS / 2) return;

  const since = doneUntil ?? new Date(startedAt.getTime() - FIRST_REACH_MS);
  const deps = { ...services, db: patientDb, mode: config.mode, since, onProgress() {} };
  const kept: Difference[] = [];
  let found = 0;
  let isComplete = true;
  try {
    await services.completeDisputes();
    for await (const difference of findDifferences(deps)) {
      if (found++ < MAX_KEPT) kept.push(difference);
    }
  } catch (err) {
    log.error({ err }, "The daily audit could not finish");
    const message =
      err instanceof SetupError ? err.message : "The audit is incomplete. See the logs.";
    kept.push({ kind: "incomplete", subject: "audit", message });
    found++;
    isComplete = false;
  }

  await db.transaction(async (tx) => {
    if (isComplete) await tx.update(jobs).set({ doneUntil: startedAt }).where(isThisJob);
    const isReplaced = or(notLike(alarms.subject, `${AT_STRIPE} %`), isNotNull(alarms.resolvedAt));
    await tx.delete(alarms).where(and(eq(alarms.kind, "audit"), isReplaced));
    if (found === 0) return;
    const rows = kept.map(({ kind, subject, message }) => ({
      kind: "audit",
      subject: `${kind} ${subject}`,
      message,
    }));
    await tx.insert(alarms).values(rows).onConflictDoNothing();
    await outbox.queueForStaff(tx, {
      subject: `The daily audit found ${found} ${found === 1 ? "difference" : "differences"}`,
      body: [...kept.map((it) => it.message), outbox.link("/admin/attention")].join("\n\n"),
    });
  });
  if (found > 0) log.error({ alarm: "audit", found }, "The daily audit found differences");
}

async function* findDifferences(deps: AuditDependencies): AsyncGenerator<Difference> {
  for await (const it of auditStripe(deps)) yield { ...it, kind: `${AT_STRIPE} ${it.kind}` };
  yield* auditSums(deps);
}
