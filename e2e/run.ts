import { createShopDatabase } from "./support/database";
import type { Settings } from "./support/environment";
import { startPostgres } from "./support/postgres";
import { ensurePgBouncer, ensurePostgres } from "./support/runner/install";
import { build, checkTypes, lint, runCommand } from "./support/runner/steps";
import {
  runPlaywright,
  runVitest,
  type TestResult,
  withOwnFailure,
} from "./support/runner/test-runners";

const usage = "Usage: npm test [-- build | vitest [ARGS] | playwright [ARGS]]";
const isCi = Boolean(process.env.CI);

async function main([command, ...args]: string[]): Promise<boolean> {
  switch (command) {
    case undefined:
      return summarize(await withDatabase(runEverything), { isFiltered: false });
    case "build":
      return build();
    case "vitest":
    case "playwright": {
      const run = command === "vitest" ? runVitest : runPlaywright;
      const results = await withDatabase((settings) => run(args, settings));
      return summarize(results, { isFiltered: args.length > 0 });
    }
    default:
      throw new Error(usage);
  }
}

async function runEverything(settings: Settings): Promise<TestResult[]> {
  const checks = [
    ...withOwnFailure("Lint", await lint()),
    ...withOwnFailure("Types", await checkTypes()),
  ];
  // The tests would otherwise run against an older build.
  if (!(await build())) return [...checks, { name: "Build", outcome: "failed" }];
  return [...checks, ...(await runVitest([], settings)), ...(await runPlaywright([], settings))];
}

async function withDatabase(run: (settings: Settings) => Promise<TestResult[]>) {
  ensurePgBouncer();
  if (process.env.TEST_DATABASE_URL) return withTemplate(process.env.TEST_DATABASE_URL, run);
  if (ensurePostgres()) {
    const postgres = await startPostgres();
    return withTemplate(postgres.url, run).finally(postgres.stop);
  }
  const advice = "Install PostgreSQL 15 or later, or set TEST_DATABASE_URL.";
  if (isCi) throw new Error(`Found no PostgreSQL, and CI must run the race tests. ${advice}`);
  const results = await run({});
  console.log(`\nThis run used the embedded database, so it skipped the race tests. ${advice}`);
  return results;
}

async function withTemplate(serverUrl: string, run: (settings: Settings) => Promise<TestResult[]>) {
  const template = await createShopDatabase(serverUrl);
  const name = new URL(template.url).pathname.slice(1);
  return run({ TEST_DATABASE_URL: serverUrl, TEST_SHOP_TEMPLATE: name }).finally(template.drop);
}

function summarize(results: TestResult[], { isFiltered }: { isFiltered: boolean }): boolean {
  const named = (outcome: TestResult["outcome"]) =>
    results.filter((result) => result.outcome === outcome).map(({ name }) => name);
  const [passed, failed, skipped] = [named("passed"), named("failed"), named("skipped")];

  // Vitest reports every test that a filter leaves out as skipped.
  if (!isFiltered && skipped.length > 0) {
    printList("Skipped", skipped);
    if (isCi && failed.length === 0) failed.push("No test may be skipped under CI");
  }
  if (failed.length > 0) printList("Failed", failed);

  const skippedCount = skipped.length > 0 ? `, ${skipped.length} skipped` : "";
  console.log(`\n${passed.length} passed, ${failed.length} failed${skippedCount}`);
  return failed.length === 0;
}

function printList(title: string, names: string[]): void {
  console.log(`\n${title}:\n${names.map((name) => `  ${name}`).join("\n")}`);
}

await runCommand(() => main(process.argv.slice(2)));
