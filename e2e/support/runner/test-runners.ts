import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import type { JSONReport, JSONReportSuite } from "@playwright/test/reporter";
import type { JsonTestResults } from "vitest/node";
import { projectRoot, type Settings } from "../environment";
import { ensureChromium, playwrightScript } from "./install";
import { runStep } from "./steps";

export type TestResult = { name: string; outcome: "passed" | "failed" | "skipped" };

const reportFile = join(projectRoot, ".cache", `test-report-${process.pid}.json`);

export async function runVitest(args: string[], settings: Settings): Promise<TestResult[]> {
  const command = ["node_modules/vitest/vitest.mjs", "run", "--config=e2e/vitest.config.ts"];
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${reportFile}`];
  const succeeded = await runStep("Vitest", [...command, ...reporters, ...args], {
    ...settings,
    // Vitest writes color codes even into a log file.
    ...(!process.stdout.isTTY && { NO_COLOR: "1" }),
  });
  const results = (takeReport<JsonTestResults>()?.testResults ?? []).flatMap((file) => {
    const path = relative(projectRoot, file.name);
    const tests = file.assertionResults.map(
      ({ fullName, status }): TestResult => ({
        name: `${path} > ${fullName}`,
        outcome: status === "passed" || status === "failed" ? status : "skipped",
      }),
    );
    return withOwnFailure(path, file.status !== "failed", tests);
  });
  return withOwnFailure("Vitest", succeeded, results);
}

export async function runPlaywright(args: string[], settings: Settings): Promise<TestResult[]> {
  const command = [playwrightScript, "test", "--config=e2e/playwright.config.ts"];
  const succeeded = await runStep("Playwright", [...command, "--reporter=list,json", ...args], {
    ...settings,
    TEST_CHROMIUM: ensureChromium(),
    PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile,
  });
  const results = (takeReport<JSONReport>()?.suites ?? []).flatMap(suiteResults);
  return withOwnFailure("Playwright", succeeded, results);
}

const playwrightOutcomes = {
  expected: "passed",
  unexpected: "failed",
  flaky: "failed",
  skipped: "skipped",
} as const;

function suiteResults(suite: JSONReportSuite): TestResult[] {
  const own = suite.specs.flatMap(({ file, title, tests }) =>
    tests.map(({ status }) => ({
      name: `e2e/browser/${file} > ${title}`,
      outcome: playwrightOutcomes[status],
    })),
  );
  return [...own, ...(suite.suites ?? []).flatMap(suiteResults)];
}

/** A step can fail with no failed test, as when a file does not load. That must count too. */
export function withOwnFailure(name: string, succeeded: boolean, results: TestResult[] = []) {
  if (succeeded || results.some(({ outcome }) => outcome === "failed")) return results;
  return [...results, { name, outcome: "failed" as const }];
}

function takeReport<Report>(): Report | undefined {
  if (!existsSync(reportFile)) return undefined;
  const report = JSON.parse(readFileSync(reportFile, "utf8"));
  rmSync(reportFile);
  return report;
}
