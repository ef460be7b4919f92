import { setTimeout as sleep } from "node:timers/promises";
import { ALL_METHODS, rulesOf } from "@/lib/payment-methods";
import { cleanEnvironment } from "../support/environment";
import { startProcess } from "../support/processes";
import type { Shop } from "../support/shop";
import { passTime } from "../support/time";
import type { Elapsed, Workload } from "./workload";

/** Longer than the reconciler's longest wait between two looks at a payment. */
const TIME_STEP_MS = 60_000;
const POLL_INTERVAL_MS = 1_000;
/** With no recent payment, Stripe's events are read only every ten minutes. This allows for two reads. */
const MAX_POLLS_WITHOUT_PROGRESS = 30;
const LONGEST_WINDOW_MS = Math.max(...ALL_METHODS.map((it) => rulesOf(it).customerWindowMs));
const AUDIT_TIMEOUT_MS = 10 * 60_000;

/** Lets every window run out and people decide what is theirs to decide. Lists what is left. */
export async function drain(
  shop: Shop,
  workloads: Workload[],
  onError: (error: Error) => void,
): Promise<string[]> {
  const time: Elapsed = { areLongWaitsOver: false };
  const list = async () =>
    (await Promise.all(workloads.map((it) => it.listUnresolved(time)))).flat();
  await passTime(shop.sql, shop.simulator, rulesOf("card").customerWindowMs + TIME_STEP_MS);
  // Kept, since the hours that pass next must not excuse what was stuck before them.
  const stuck = await waitWhileShrinking(shop, list);
  await passTime(shop.sql, shop.simulator, LONGEST_WINDOW_MS);
  time.areLongWaitsOver = true;
  stuck.push(...(await waitWhileShrinking(shop, list)));
  for (const workload of workloads) await workload.decide?.().catch(onError);
  return [...new Set([...stuck, ...(await list())])];
}

async function waitWhileShrinking({ sql, simulator }: Shop, list: () => Promise<string[]>) {
  let unresolved = await list();
  let fewest = unresolved.length;
  let idlePolls = 0;
  while (unresolved.length > 0 && idlePolls < MAX_POLLS_WITHOUT_PROGRESS) {
    if (idlePolls > 0) await passTime(sql, simulator, TIME_STEP_MS);
    await sleep(POLL_INTERVAL_MS);
    unresolved = await list();
    idlePolls = unresolved.length < fewest ? 0 : idlePolls + 1;
    fewest = Math.min(fewest, unresolved.length);
  }
  return unresolved;
}

/** Runs what `npm run audit` runs. Gives its output if it fails. */
export async function audit({ databaseUrl, simulator }: Shop): Promise<string[]> {
  const command = startProcess(process.execPath, ["--import", "tsx", "server/cli/audit.ts"], {
    timeout: AUDIT_TIMEOUT_MS,
    env: cleanEnvironment({
      DATABASE_URL: databaseUrl,
      STRIPE_API_URL: simulator.url,
      STRIPE_SECRET_KEY: simulator.secretKey,
      STRIPE_PUBLISHABLE_KEY: simulator.publishableKey,
    }),
  });
  const exitCode = await command.exited;
  return exitCode === 0 ? [] : [`Exit code ${exitCode}: ${command.logs().slice(-1_000).trim()}`];
}
