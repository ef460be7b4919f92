import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { signedInStaff } from "@/e2e/support/accounts";
import type { Shop } from "@/e2e/support/shop";
import { median, percentile, ratio, timed, warmUp } from "../measure";
import { timePurchase } from "../purchase";
import { MAX_MEGABYTES, peakResidentBytes } from "../resident-memory";
import type { Figure } from "../scenario";
import { EXPORTS, exportJob } from "./exports";
import { auditJob, type Job, pruningJob } from "./jobs";
import { count, type OldShop, withServer } from "./old-shop";
import { startStripeWithPast } from "./stripe-with-past";

const WARM_UP_PAYMENTS = 100;
/** Before each job, and again after it. */
const QUIET_PAYMENTS = 100;
const SMALL_EXPORT_ROUNDS = 21;
const PAYMENT_GAP_MS = 50;
const MAX_PAYMENTS_IN_A_JOB = 20_000;

/** Time that grew with the square of the size would give the ratio of the sizes. */
const MAX_RATIO_PER_ORDER = 1.5;
const MAX_P95_RATIO = 2;

export const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

/** The audit, the exports and pruning, each while guests keep paying. */
export async function compareHousekeeping(
  small: OldShop,
  medium: OldShop,
  large: OldShop,
): Promise<Figure[]> {
  const smallMsPerRow = await timeSmallExports(small.shop);
  const { results: inMedium } = await runJobs(medium.shop);
  const { results: inLarge, msPerRow } = await runJobs(large.shop);
  const [fewer, more] = [count(medium.orders), count(large.orders)];

  const exports = EXPORTS.map((file) =>
    ratio(
      `The whole of ${file}, each 1,000 rows: ${more} / ${count(small.orders)} orders`,
      1000 * median(msPerRow[file] ?? []),
      1000 * median(smallMsPerRow[file] ?? []),
      MAX_RATIO_PER_ORDER,
    ),
  );
  const jobs = inLarge.flatMap(({ name, ms, megabytes, meanwhile, without }, index): Figure[] => {
    const base = inMedium[index] ?? assert.fail(name);
    const p95 = ratio(
      `checkout.pay's p95 at 0 ms, during ${name} / without`,
      percentile(meanwhile, 0.95),
      percentile(without, 0.95),
      MAX_P95_RATIO,
    );
    return [
      {
        name: `Time of ${name} for each order: ${more} / ${fewer} orders`,
        value: ms / large.orders / (base.ms / medium.orders),
        unit: "×",
        target: { atMost: MAX_RATIO_PER_ORDER },
        detail: `${seconds(ms)} and ${seconds(base.ms)} in all`,
      },
      {
        name: `The server's peak memory by the end of ${name}`,
        value: megabytes,
        unit: " MB",
        target: { atMost: MAX_MEGABYTES },
        detail: `${base.megabytes.toFixed(0)} MB at ${fewer} orders`,
      },
      { ...p95, detail: `${p95.detail}, ${meanwhile.length} payments` },
    ];
  });
  return [...exports, ...jobs];
}

async function timedExports(shop: Shop) {
  const msPerRow: Record<string, number[]> = {};
  const job = exportJob({ shop, staff: await signedInStaff(shop) }, (file, ms) => {
    msPerRow[file] = [...(msPerRow[file] ?? []), ms];
  });
  return { job, msPerRow };
}

/** These end in a moment, so they are repeated. */
function timeSmallExports(idle: Shop) {
  return withServer(idle, {}, async (shop) => {
    const { job, msPerRow } = await timedExports(shop);
    for (let round = 0; round < SMALL_EXPORT_ROUNDS; round++) await runBesidePayments(shop, job);
    return msPerRow;
  });
}

async function runJobs(idle: Shop) {
  const stripe = await startStripeWithPast(idle);
  return withServer(idle, { STRIPE_API_URL: stripe.url }, async (shop) => {
    const { job: exportAll, msPerRow } = await timedExports(shop);
    const jobs = {
      "the audit": auditJob(shop, stripe),
      "the exports": exportAll,
      pruning: pruningJob(shop),
    };
    await warmUp(WARM_UP_PAYMENTS, { pay: () => timePurchase(shop) });
    const results = [];
    let before = await keepPaying(shop, QUIET_PAYMENTS);
    for (const [name, job] of Object.entries(jobs)) {
      const result = await runBesidePayments(shop, job);
      const after = await keepPaying(shop, QUIET_PAYMENTS);
      results.push({ name, ...result, without: [...before, ...after] });
      console.log(`Finished ${name} in ${seconds(result.ms)}`);
      before = after;
    }
    return { results, msPerRow };
  }).finally(stripe.close);
}

async function runBesidePayments(shop: Shop, job: Job) {
  const ended = new AbortController();
  const running = timed(job).finally(() => ended.abort());
  const [{ result: check, ms }, meanwhile, bytes] = await Promise.all([
    running,
    keepPaying(shop, MAX_PAYMENTS_IN_A_JOB, ended.signal),
    peakResidentBytes(shop.servers[0]?.pid ?? assert.fail("No server"), running),
  ]);
  await check();
  return { ms, meanwhile, megabytes: bytes / 1e6 };
}

/** One new guest after another. Resolves to the time that each payment took. */
async function keepPaying(shop: Shop, limit: number, signal?: AbortSignal): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < limit && !signal?.aborted) {
    samples.push(await timePurchase(shop));
    await delay(PAYMENT_GAP_MS);
  }
  return samples;
}
