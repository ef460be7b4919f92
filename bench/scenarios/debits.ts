import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startBackend } from "@/e2e/support/backend";
import { createReconciler } from "@/server/jobs/reconciler";
import { type Backend, makeDebits } from "../debits/fill";
import { handleEvents, passWeek, readsDuring } from "../debits/week";
import { interleave, ratio, timed } from "../measure";
import { count } from "../scale/old-shop";
import { type Figure, type Scenario, STRIPE_LATENCY_MS } from "../scenario";

const DEBITS = Number(process.env.BENCH_DEBITS ?? 10_000);
const ROUNDS = 5;
const WATCH_MS = 20_000;
const RECOVERY_LIMIT_MS = 60_000;
/** Stripe's limits. */
const READS_PER_TRANSACTION = 500;
const REQUESTS_PER_SECOND = 25;

/** What debits cost while they are all processing, for a week, and then arrive. */
export const debits: Scenario = {
  name: "debits",
  async run(postgresUrl) {
    const backend = await startBackend({ postgresUrl });
    return measure(backend).finally(backend.close);
  },
};

async function measure(backend: Backend): Promise<Figure[]> {
  const { simulator } = backend;
  const sql = backend.services.pool;
  // This makes the jobs' rows.
  await backend.reconcile();
  const intentIds = await makeDebits(backend, DEBITS);
  const accepting = (await readsDuring(backend, () => handleEvents(backend))).length;
  const week = await passWeek(backend);

  simulator.setLatency(STRIPE_LATENCY_MS);
  const busiest = await watchRate(backend);
  const ms = await interleave(ROUNDS, {
    allDue: () => timeRecovery(backend, "-1 hour"),
    noneDue: () => timeRecovery(backend, "1 day"),
  });
  simulator.setLatency(0);

  for (const intentId of intentIds) simulator.settleDebit(intentId, "succeeded");
  const settling = (await readsDuring(backend, () => handleEvents(backend))).length;
  const unpaid = await sql`select from orders where status <> 'paid'`;
  assert.equal(unpaid.length, 0, "Some orders were left unpaid");

  const all = `${count(DEBITS)} debits`;
  return [
    {
      name: `Reads at Stripe for each of ${all}, over a week`,
      value: (accepting + week.reads + settling) / DEBITS,
      unit: "",
      target: { atMost: READS_PER_TRANSACTION },
      detail: `${count(accepting)} as they began, ${count(week.reads)} in ${week.jumps} jumps of the clock, ${count(settling)} as they arrived`,
    },
    { name: `Reads in the busiest second, with ${all} due`, ...busiest },
    ratio(`Recovery of a card payment: ${all} due / none`, ms.allDue, ms.noneDue, 1.2),
  ];
}

/** Runs `work` beside a reconciler with its default settings, for which every debit is `dueIn`. */
async function whileReconciling<Result>(
  { services }: Backend,
  dueIn: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const { pool } = services;
  await pool`update payments set next_check_at = now() + ${dueIn}::interval where status = 'processing'`;
  await pool`update payments set next_check_at = now() where status = 'pending'`;
  await pool`update jobs set next_run_at = now() where name like 'advance-%'`;
  const stop = new AbortController();
  createReconciler(services).start(stop.signal);
  return work().finally(() => stop.abort());
}

async function watchRate(backend: Backend): Promise<Omit<Figure, "name">> {
  const reads = await readsDuring(backend, () =>
    whileReconciling(backend, "-1 hour", () => sleep(WATCH_MS)),
  );
  assert(reads.length > 0, "The reconciler read nothing");
  const inSecondFrom = (start: number) =>
    reads.filter(({ at }) => at >= start && at < start + 1000);
  return {
    value: Math.max(...reads.map(({ at }) => inSecondFrom(at).length)),
    unit: "",
    target: { atMost: REQUESTS_PER_SECOND },
    detail: `${reads.length} in ${WATCH_MS / 1000} s`,
  };
}

/** From when a charge that the shop has not heard of comes due, behind the debits, until it is paid. */
async function timeRecovery(backend: Backend, debitsDueIn: string): Promise<number> {
  const { simulator } = backend;
  const sql = backend.services.pool;
  // Without its event, only the check of its row can find the charge.
  simulator.addFault({ on: "list_events", effect: "unavailable", times: Infinity });
  const mends = [
    simulator.addFault({ on: "confirm_intent", effect: "drop_reply", times: Infinity }),
    simulator.addFault({ on: "retrieve_intent", effect: "unavailable", times: Infinity }),
  ];
  const customer = backend.customer();
  const { data, text } = await customer.mutate(
    "checkout.pay",
    await customer.prepareCheckout(simulator),
  );
  assert.equal(data?.status, "pending", `checkout.pay answered ${text}`);
  for (const mend of mends) mend();

  async function untilPaid() {
    const deadline = performance.now() + RECOVERY_LIMIT_MS;
    const paid = () => sql`select from orders where id = ${data.orderId} and status = 'paid'`;
    while ((await paid()).length === 0) {
      assert(performance.now() < deadline, "The card payment was not recovered");
      await sleep(5);
    }
  }
  const { ms } = await whileReconciling(backend, debitsDueIn, () => timed(untilPaid));
  simulator.clearFaults();
  return ms;
}
