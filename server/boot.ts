import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  createConfig,
  DATA_DIRECTORY,
  readSettings,
  readStripeConfig,
  SetupError,
  type StripeConfig,
} from "./config";
import { openDatabase } from "./db/open";
import { exitWithError } from "./fatal";
import { createLogger } from "./log";
import { registerInstallation } from "./payments/installation";
import { processState, type Runtime } from "./runtime";
import { loadDemoCatalogIfEmpty } from "./shop/seed";

/** Exits on failure, since Next would stay up and answer 500 to everything. */
export async function boot(): Promise<void> {
  processState.payonceRuntime ??= openRuntime();
  await processState.payonceRuntime.catch(exitWithError);
}

async function openRuntime(): Promise<Runtime> {
  const settings = readSettings(process.env);
  const log = createLogger(settings.LOG_LEVEL);
  const { db } = await openDatabase(settings);
  if (!settings.DATABASE_URL) await loadDemoCatalogIfEmpty(db);

  const stripe = readStripeConfig(settings) ?? (await startDevSimulator());
  const config = createConfig(settings, stripe, settings.APP_SECRET ?? readDevSecret());
  const installationId = await registerInstallation(db, config.mode);
  log.info({ mode: config.mode, embeddedDatabase: !config.databaseUrl }, "PayOnce is ready");
  return { config, db, log, installationId };
}

function devFile(name: string): string {
  mkdirSync(DATA_DIRECTORY, { recursive: true, mode: 0o700 });
  return join(/* turbopackIgnore: true */ DATA_DIRECTORY, name);
}

async function startDevSimulator(): Promise<StripeConfig> {
  // A constant in a production build, which keeps the simulator out of it.
  if (process.env.NODE_ENV !== "production") {
    const { startSimulator } = await import("@/simulator");
    const simulator = await startSimulator({ stateFile: devFile("simulator.json") });
    const { secretKey, publishableKey, webhookSecret, url: apiUrl } = simulator;
    return { secretKey, publishableKey, webhookSecret, apiUrl };
  }
  throw new SetupError("STRIPE_SECRET_KEY is not set");
}

/** Kept on disk, or a restart would sign every guest out and make stored answers unreadable. */
function readDevSecret(): string {
  const file = devFile("secret");
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString("hex"), { mode: 0o600 });
  return readFileSync(file, "utf8");
}
