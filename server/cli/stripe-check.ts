import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { readStripeConfig, type StripeConfig } from "../runtime/config";
import { exitWithError } from "../runtime/log";
import { isLiveKey, readSettings, SetupError } from "../runtime/settings";
import { createStripeGateway } from "../stripe/gateway";
import { loadEnvFiles } from "./command";
import { reportAssumptions } from "./stripe-check-report";

const STRIPE_URL = "https://api.stripe.com";
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const API_CHECKS = "simulator/contract/*.test.ts";
const BROWSER_CHECKS = "e2e/stripe-check/*.check.ts";

process.exitCode = await check().catch(exitWithError);

async function check(): Promise<number> {
  // Before the .env files add a NODE_ENV, which the build must choose for itself.
  const shellEnvironment = { ...process.env };
  loadEnvFiles();
  const config = readTestAccount();
  const { secretKey, publishableKey, apiUrl } = config;
  const url = apiUrl ?? STRIPE_URL;
  await requireAnswer(config, url);

  console.log(`Checking what PayOnce assumes about Stripe, at ${url}. No real money moves.`);
  if (!publishableKey) console.log("Set STRIPE_PUBLISHABLE_KEY to check the Payment Element too.");
  else if (!process.argv.includes("--no-build")) build(shellEnvironment);
  const report = reportAssumptions();
  const { startVitest } = await import("vitest/node");
  const vitest = await startVitest("test", [], {
    config: false,
    root: ROOT,
    include: publishableKey ? [API_CHECKS, BROWSER_CHECKS] : [API_CHECKS],
    alias: [
      { find: /^@\//, replacement: ROOT },
      { find: /^@payonce\/trpc$/, replacement: `${ROOT}packages/trpc/src/index.ts` },
      { find: /^@payonce\/trpc\//, replacement: `${ROOT}packages/trpc/src/` },
    ],
    provide: { stripeAccount: { url, secretKey, publishableKey, isSimulated: Boolean(apiUrl) } },
    reporters: [report.reporter],
    watch: false,
    cache: false,
    pool: "threads",
    // Twelve tests at a time stay near a sandbox's 25 calls a second, and a 429 is waited out.
    maxWorkers: 4,
    maxConcurrency: 3,
    sequence: { concurrent: true },
    testTimeout: 240_000,
  });
  await vitest.close();
  return report.hasPassed() ? 0 : 1;
}

/** Only a production build has the content security policy that customers get. */
function build(env: NodeJS.ProcessEnv): void {
  console.log("Building the shop, to try it in a browser…");
  const command = ["node_modules/next/dist/bin/next", "build"];
  const run = spawnSync(process.execPath, command, { cwd: ROOT, env, encoding: "utf8" });
  if (run.status !== 0) throw new SetupError(`The build failed.\n${run.stdout}${run.stderr}`);
}

function readTestAccount(): StripeConfig {
  const config = readStripeConfig(readSettings(process.env, "command"));
  const howTo = "Run: STRIPE_SECRET_KEY=sk_test_… npm run stripe:check";
  if (!config) {
    throw new SetupError(`STRIPE_SECRET_KEY is not set, here or in a .env file. ${howTo}`);
  }
  if (isLiveKey(config.secretKey)) {
    throw new SetupError(`STRIPE_SECRET_KEY is a live key, and the check makes payments. ${howTo}`);
  }
  if (isLiveKey(config.publishableKey)) {
    throw new SetupError(
      "STRIPE_PUBLISHABLE_KEY is a live key. Use the same sandbox's pk_test_ key.",
    );
  }
  return config;
}

/** A wrong key or no network would otherwise look like every assumption failing. */
async function requireAnswer(config: StripeConfig, url: string): Promise<void> {
  const outcome = await createStripeGateway(config).listIntents();
  if (outcome.kind === "refused") {
    throw new SetupError(`${url} refuses STRIPE_SECRET_KEY (HTTP ${outcome.error.status}).`);
  }
  if (outcome.kind === "unknown" && outcome.cause !== "HTTP 429") {
    throw new SetupError(`Stripe's API does not answer at ${url} (${outcome.cause}).`);
  }
}
