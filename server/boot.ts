import { randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Lab } from "@/lib/lab";
import { guardNextServer } from "./admission/listener";
import { judgeRequests } from "./auth/own-machine";
import { loadDemoCatalogIfEmpty } from "./catalog/demo/seed";
import { openDatabase } from "./db/open";
import { createReconciler } from "./jobs/reconciler";
import { registerInstallation } from "./payments/installation";
import {
  createConfig,
  readStripeConfig,
  SIMULATOR_RELAY_PATH,
  type StripeConfig,
} from "./runtime/config";
import { createLogger, exitWithError } from "./runtime/log";
import { processState, type Runtime } from "./runtime/runtime";
import { DATA_DIRECTORY, readSettings, type Settings, SetupError } from "./runtime/settings";
import { startTelemetry } from "./runtime/telemetry";
import { createServices } from "./services";

/** Exits on failure, since Next would stay up and answer 500 to everything. */
export async function boot(): Promise<void> {
  if (process.env.NODE_ENV === "development") judgeRequests();
  let started: Promise<Runtime> | undefined;
  processState.payonceRuntime ??= () => {
    started ??= start().catch(exitWithError);
    return started;
  };
  // On Vercel this also runs in the function for proxy.ts, which must need no database.
  if (!process.env.VERCEL) await processState.payonceRuntime();
}

async function start(): Promise<Runtime> {
  // On a machine with memory to spare, V8 lets garbage grow to three times the live data, and a
  // rush would take the server far past 400 MB.
  setFlagsFromString("--heap-growing-percent=40");
  const settings = readSettings(process.env);
  const log = createLogger(settings.LOG_LEVEL);
  if (settings.OTEL_EXPORTER_OTLP_ENDPOINT) await startTelemetry();
  const { db, pool, patientDb, checkReadiness } = await openDatabase(settings);
  if (!settings.DATABASE_URL) {
    await loadDemoCatalogIfEmpty(db, { isSimulated: !settings.STRIPE_SECRET_KEY });
  }

  // Next sets PORT once it listens.
  const shopUrl = () => `http://127.0.0.1:${process.env.PORT}`;
  const { lab, ...stripe } = await openStripe(settings, shopUrl);
  const config = createConfig(settings, stripe, settings.APP_SECRET ?? readDevSecret());
  const runtime: Runtime = {
    config,
    db,
    pool,
    patientDb,
    checkReadiness,
    log,
    lab,
    installationId: await registerInstallation(db, config.mode),
  };

  guardNextServer(runtime);
  const stopping = watchForShutdown();
  if (settings.RECONCILER === "on") {
    runtime.wakeReconciler = createReconciler(createServices(runtime)).start(stopping);
  }
  log.info({ mode: config.mode, embeddedDatabase: !config.databaseUrl }, "PayOnce is ready");
  return runtime;
}

/** Next has its own listener, which waits for connections to end and then exits. */
function watchForShutdown(): AbortSignal {
  const stopping = new AbortController();
  process.once("SIGTERM", () => {
    stopping.abort();
    // A proxy's kept-alive connection would otherwise bring new payments until the process is killed.
    subscribe("http.server.request.start", (message) => {
      (message as { response: ServerResponse }).response.setHeader("Connection", "close");
    });
  });
  return stopping.signal;
}

function devFile(name: string): string {
  mkdirSync(DATA_DIRECTORY, { recursive: true, mode: 0o700 });
  return join(/* turbopackIgnore: true */ DATA_DIRECTORY, name);
}

/**
 * Stripe as the settings name it or, outside production, the simulator in the data directory.
 * Given the shop's address, the simulator sends it webhooks, and comes with the page's controls.
 */
export async function openStripe(
  settings: Settings,
  shopUrl?: () => string,
): Promise<StripeConfig & { lab?: Lab }> {
  const configured = readStripeConfig(settings);
  if (configured) return configured;
  // A constant in a production build, which keeps the simulator out of it.
  if (process.env.NODE_ENV !== "production") {
    const { startSimulator } = await import("@/simulator");
    const { openLab } = await import("@/simulator/lab/lab");
    const simulator = await startSimulator({
      stateFile: devFile("simulator.json"),
      bankPath: SIMULATOR_RELAY_PATH,
    });
    const lab = shopUrl && openLab(simulator, shopUrl);
    const { secretKey, publishableKey, webhookSecret, url: apiUrl } = simulator;
    return { secretKey, publishableKey, webhookSecret, apiUrl, lab };
  }
  throw new SetupError("STRIPE_SECRET_KEY is not set");
}

/** Kept on disk, or a restart would sign every guest out and make stored answers unreadable. */
function readDevSecret(): string {
  const file = devFile("secret");
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString("hex"), { mode: 0o600 });
  return readFileSync(file, "utf8");
}
