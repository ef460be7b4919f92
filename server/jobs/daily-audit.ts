import { eq } from "drizzle-orm";
import { installation } from "../db/schema";
import { onlyRow } from "../db/sql";
import { alarms } from "../payments/schema";
import type { Services } from "../services";
import { SetupError } from "../settings";
import { audit, type Difference } from "./audit";

export const DAILY_AUDIT_INTERVAL_MS = 24 * 3_600_000;
/** `npm run audit` lists them all. */
const MAX_KEPT = 100;

/** Replaces the last audit's findings on the attention list, and mails staff if there are any. */
export async function runDailyAudit(services: Services): Promise<void> {
  const { db, outbox, log } = services;
  const { createdAt } = onlyRow(await db.select().from(installation));
  // The first turn comes with the first start, when there is nothing to compare.
  if (Date.now() - createdAt.getTime() < DAILY_AUDIT_INTERVAL_MS / 2) return;

  const kept: Difference[] = [];
  let found = 0;
  try {
    for await (const difference of audit({
      ...services,
      db: services.patientDb,
      mode: services.config.mode,
      onProgress() {},
    })) {
      if (found++ < MAX_KEPT) kept.push(difference);
    }
  } catch (err) {
    log.error({ err }, "The daily audit could not finish");
    const message =
      err instanceof SetupError ? err.message : "The audit is incomplete. See the logs.";
    kept.push({ kind: "incomplete", subject: "audit", message });
    found++;
  }

  await db.transaction(async (tx) => {
    await tx.delete(alarms).where(eq(alarms.kind, "audit"));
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
