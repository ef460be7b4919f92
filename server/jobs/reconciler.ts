import { createHash, timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { reencryptTwoFactorSecrets } from "../auth/two-factor";
import { foldTotals } from "../books/movements";
import { createMailSender } from "../mail/sender";
import { inSpan } from "../runtime/telemetry";
import type { Services } from "../services";
import { DAILY_AUDIT_INTERVAL_MS, runDailyAudit } from "./audit/daily";
import { createIdlePause } from "./idle";
import { takeTurn } from "./pacing";
import { prune } from "./prune";
import { READ_EVENTS_JOB, readEvents } from "./read-events";

const TICK_MS = 1_000;
/** How often an instance checks whether a rare job is due, in case its last runner has gone. */
const MAX_ASKING_INTERVAL_MS = 5_000;
/** Leaves time to finish within the minute that hosts commonly allow a request. */
const PASS_LIMIT_MS = 25_000;

const MAILS_PER_SECOND = 10;

interface WorkList {
  takeDue(limit: number): Promise<(() => Promise<unknown>)[]>;
}

interface Job {
  name: string;
  everyMs: number;
  /** Resolves to true if it left work that is already due. */
  run(): Promise<unknown>;
}

/** Finishes whatever a browser, a webhook or a dead server left undone. */
export function createReconciler(services: Services) {
  const { db, log, config, payments, refunds } = services;
  const working = new Set<Promise<void>>();

  /** Each second, starts on as many due rows as the rate allows. */
  const workList = (name: string, list: WorkList, perSecond: number): Job => ({
    name,
    everyMs: TICK_MS,
    async run() {
      const tasks = await list.takeDue(perSecond);
      // Not awaited, so that one slow row holds up no other. The batch size bounds how many run.
      for (const task of tasks) {
        const work: Promise<void> = task()
          .catch((err) => log.error({ err }, "The reconciler failed on a row"))
          .then(() => void working.delete(work));
        working.add(work);
      }
      return tasks.length === perSecond;
    },
  });

  const { paymentsPerSecond } = config.reconciler;
  const unhurriedPerSecond = Math.ceil(paymentsPerSecond / 10);
  const jobs: Job[] = [
    workList("advance-payments", payments, paymentsPerSecond),
    workList("advance-debits", { takeDue: payments.takeDueDebits }, unhurriedPerSecond),
    workList("cancel-head-starts", { takeDue: payments.takeUnusedHeadStarts }, unhurriedPerSecond),
    workList("advance-refunds", refunds, Math.ceil(paymentsPerSecond / 4)),
    workList("send-mail", createMailSender(services), MAILS_PER_SECOND),
    { name: READ_EVENTS_JOB, everyMs: 15_000, run: () => readEvents(services) },
    { name: "fold-totals", everyMs: 60_000, run: () => foldTotals(db) },
    { name: "prune", everyMs: 60_000, run: () => prune(services) },
    { name: "audit", everyMs: DAILY_AUDIT_INTERVAL_MS, run: () => runDailyAudit(services) },
  ];
  if (config.fallbackSecrets.length > 0) {
    const run = () => reencryptTwoFactorSecrets(services);
    jobs.push({ name: "reencrypt-two-factor-keys", everyMs: 3_600_000, run });
  }

  async function runIfDue({ name, everyMs, run }: Job): Promise<boolean> {
    if (!(await takeTurn(db, name, everyMs))) return false;
    return (await inSpan("reconciler.job", { job: name }, run)) === true;
  }

  return {
    /**
     * Runs until `signal` aborts. Work that an exit cuts off simply comes due again. It pauses
     * while the shop is idle, and returns the function that wakes it.
     */
    start(signal: AbortSignal): () => void {
      let running = 0;
      const idle = createIdlePause(services, () => running + working.size > 0);
      void idle.watch(signal);
      for (const job of jobs) {
        void (async () => {
          while (!signal.aborted) {
            running++;
            await runIfDue(job).catch((err) => log.warn({ err, job: job.name }, "A job failed"));
            running--;
            await sleep(Math.min(job.everyMs, MAX_ASKING_INTERVAL_MS), undefined, { ref: false });
            await idle.untilResumed();
          }
        })();
      }
      return idle.wake;
    },

    /** For hosts with no long-lived process: does what is due, at the same rate as `start`. */
    async pass(): Promise<void> {
      const deadline = performance.now() + PASS_LIMIT_MS;
      const runs = jobs.map(async (job) => {
        while ((await runIfDue(job)) && performance.now() < deadline) await sleep(job.everyMs + 10);
      });
      await Promise.allSettled(runs);
      await Promise.all(working);
      await Promise.all(runs);
    },
  };
}

const digest = (text: string) => createHash("sha256").update(text).digest();

export async function serveReconcilerPass(services: Services, request: Request): Promise<Response> {
  const { cronSecret } = services.config.reconciler;
  const given = request.headers.get("authorization") ?? "";
  if (!cronSecret || !timingSafeEqual(digest(given), digest(`Bearer ${cronSecret}`))) {
    return new Response("Send CRON_SECRET as a bearer token.", { status: 401 });
  }
  try {
    await createReconciler(services).pass();
    return Response.json({ status: "done" });
  } catch (err) {
    services.log.error({ err }, "A reconciler pass failed");
    return Response.json({ status: "failed" }, { status: 503 });
  }
}
