import { audit, drain } from "./aftermath";
import { createBrowsers } from "./browser/browsers";
import { createTestimony } from "./browser/testimony";
import { startCheckouts } from "./checkout/workload";
import { type Cluster, type Safeguard, startCluster } from "./cluster";
import { gatherEvidence } from "./evidence";
import { countSkewedClocks } from "./faults/clocks";
import { createFailovers } from "./faults/failovers";
import { createNetwork } from "./faults/network";
import { createProcessFaults } from "./faults/processes";
import { startStripeFaults } from "./faults/stripe";
import { startWebhookFaults } from "./faults/webhooks";
import { startForgottenCharges } from "./forgotten/workload";
import { inLanes } from "./lanes";
import { type Currency, createMenu } from "./means";
import { startMethods } from "./methods/workload";
import { createRandom } from "./random";
import { startRefunds } from "./refunds/workload";
import { failuresOf, type Report } from "./report";
import { createTally } from "./tally";
import { startWallets } from "./wallet/workload";
import type { Stage, Workload } from "./workload";

const WORKLOADS: ((stage: Stage) => Promise<Workload>)[] = [
  startCheckouts,
  startWallets,
  startRefunds,
  startForgottenCharges,
  startMethods,
];

/** After this no checkout starts. It is many times what a run needs. */
const timeLimitMs = (checkouts: number) => 120_000 + checkouts * 1_000;

export interface ChaosOptions {
  checkouts: number;
  seed: number;
  currency: Currency;
  without?: Safeguard;
  onProgress?(checkoutsStarted: number): void;
}

export async function runChaos(options: ChaosOptions): Promise<Report> {
  const cluster = await startCluster(options.currency, options.without);
  return runOn(cluster, options).finally(cluster.close);
}

async function runOn(cluster: Cluster, options: ChaosOptions) {
  const { checkouts, seed, currency, without, onProgress } = options;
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
  const menu = createMenu(currency);
  const surroundings = { checkouts, shop, menu, network, failovers, webhooks, tally };
  const browsers = createBrowsers({ ...surroundings, random: random.fork("browsers") });
  const stage = { ...surroundings, browsers, testimony: createTestimony() };
  // Checkouts alone show that a safeguard is missing.
  const starters = without ? [startCheckouts] : WORKLOADS;
  const workloads = await Promise.all(
    starters.map((start) => start({ ...stage, random: random.fork(start.name) })),
  );

  const deadline = performance.now() + timeLimitMs(checkouts);
  let started = 0;
  // An error fails the run, but must not cost a long one its other findings.
  const errors: string[] = [];
  const noteError = (error: Error) => void errors.push(error?.stack ?? String(error));
  await inLanes(Array(checkouts).keys(), async (turn) => {
    if (performance.now() > deadline) return;
    processes.reach(turn);
    started += 1;
    onProgress?.(started);
    await Promise.all(workloads.map((workload) => workload.act(turn).catch(noteError)));
  });
  for (const workload of workloads) await workload.finish?.().catch(noteError);
  for (const faults of [processes, network, stripe, webhooks])
    await Promise.resolve(faults.stop()).catch(noteError);
  await countSkewedClocks(shop, tally);

  const unresolved = (await drain(shop, workloads, noteError).catch(noteError)) ?? [];
  const report: Report = {
    injected: tally.groups,
    outcomes: { checkouts: started },
    violations: { "Left unresolved": unresolved },
    evidence: {},
  };
  for (const workload of workloads) {
    const judged = await workload.judge().catch(noteError);
    Object.assign(report.outcomes, judged?.outcomes);
    Object.assign(report.violations, judged?.violations);
  }
  report.outcomes["lost: sessions, whose browser was then signed out"] = browsers.signedOut.size;
  Object.assign(report.violations, {
    "People kept waiting": browsers.stuck,
    "Audit failed": await audit(shop),
    "Servers that died by themselves": processes.listDeaths(),
    "Errors in the run itself": errors,
    "Faults never injected": tally.missing(),
    "Out of time": started < checkouts ? [`Started ${started} of ${checkouts}`] : [],
  });
  for (const text of Object.values(failuresOf(report)).flat()) {
    const gathering = gatherEvidence(shop, stage.testimony, text);
    report.evidence[text] = await gathering.catch((error) => [`No evidence: ${error}`]);
  }
  return report;
}
