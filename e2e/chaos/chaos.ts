import { audit, drain } from "./aftermath";
import { createBrowsers } from "./browser/browsers";
import { createTestimony } from "./browser/testimony";
import { startCheckouts } from "./checkout/workload";
import { type Cluster, type Safeguard, startCluster } from "./cluster";
import { countSkewedClocks } from "./faults/clocks";
import { createFailovers } from "./faults/failovers";
import { createNetwork } from "./faults/network";
import { createProcessFaults } from "./faults/processes";
import { startStripeFaults } from "./faults/stripe";
import { startWebhookFaults } from "./faults/webhooks";
import { startForgottenCharges } from "./forgotten/workload";
import { inLanes } from "./lanes";
import { createRandom } from "./random";
import { startRefunds } from "./refunds/workload";
import type { Report } from "./report";
import { createTally } from "./tally";
import { startWallets } from "./wallet/workload";
import type { Stage, Workload } from "./workload";

const WORKLOADS: ((stage: Stage) => Promise<Workload>)[] = [
  startCheckouts,
  startWallets,
  startRefunds,
  startForgottenCharges,
];

/** After this no checkout starts. It is many times what a run needs. */
const timeLimitMs = (checkouts: number) => 120_000 + checkouts * 1_000;

export interface ChaosOptions {
  checkouts: number;
  seed: number;
  without?: Safeguard;
  onProgress?(checkoutsStarted: number): void;
}

export async function runChaos(options: ChaosOptions): Promise<Report> {
  const cluster = await startCluster(options.without);
  return runOn(cluster, options).finally(cluster.close);
}

async function runOn(cluster: Cluster, { checkouts, seed, without, onProgress }: ChaosOptions) {
  const { shop, urls } = cluster;
  const random = createRandom(seed);
  const tally = createTally();
  const failovers = createFailovers(cluster);
  const processes = createProcessFaults(
    cluster,
    failovers,
    checkouts,
    random.fork("processes"),
    tally,
  );
  const network = createNetwork(urls, failovers, random.fork("network"), tally);
  const stripe = startStripeFaults({
    simulator: shop.simulator,
    random: random.fork("stripe"),
    tally,
  });
  const webhooks = startWebhookFaults(shop.simulator, urls, random.fork("webhooks"), tally);
  const surroundings = { checkouts, shop, network, failovers, webhooks, tally };
  const browsers = createBrowsers({ ...surroundings, random: random.fork("browsers") });
  const stage = { ...surroundings, browsers, testimony: createTestimony() };
  // Checkouts alone show that a safeguard is missing.
  const starters = without ? [startCheckouts] : WORKLOADS;
  const workloads = await Promise.all(
    starters.map((start) => start({ ...stage, random: random.fork(start.name) })),
  );

  const deadline = performance.now() + timeLimitMs(checkouts);
  let started = 0;
  await inLanes(Array(checkouts).keys(), async (turn) => {
    if (performance.now() > deadline) return;
    processes.reach(turn);
    started += 1;
    onProgress?.(started);
    await Promise.all(workloads.map((workload) => workload.act(turn)));
  });
  for (const workload of workloads) await workload.finish?.();
  for (const faults of [processes, network, stripe, webhooks]) await faults.stop();
  await countSkewedClocks(shop, tally);

  const unresolved = await drain(shop, workloads);
  const report: Report = {
    injected: tally.groups,
    outcomes: { checkouts: started },
    violations: { "Left unresolved": unresolved },
  };
  for (const workload of workloads) {
    const { outcomes, violations } = await workload.judge();
    Object.assign(report.outcomes, outcomes);
    Object.assign(report.violations, violations);
  }
  report.outcomes["lost: sessions, whose browser was then signed out"] = browsers.signedOut.size;
  Object.assign(report.violations, {
    "People kept waiting": browsers.stuck,
    "Audit failed": await audit(shop),
    "Servers that died by themselves": processes.listDeaths(),
    "Faults never injected": tally.missing(),
    "Out of time": started < checkouts ? [`Started ${started} of ${checkouts}`] : [],
  });
  return report;
}
