import type { Counts } from "./tally";
import type { Violations } from "./workload";

const EXAMPLES_SHOWN = 5;

export interface Report {
  injected: Record<string, Counts>;
  outcomes: Counts;
  violations: Violations;
  /** For each case that is shown. */
  evidence: Record<string, string[]>;
}

/** The checks that failed, each with its first few cases. */
export function failuresOf({ violations }: Report): Violations {
  return Object.fromEntries(
    Object.entries(violations)
      .filter(([, cases]) => cases.length > 0)
      .map(([check, cases]) => [check, cases.slice(0, EXAMPLES_SHOWN)]),
  );
}

export function formatReport(report: Report): string {
  const checks = Object.entries(report.violations).map(([check, cases]) => [check, cases.length]);
  const tables: Record<string, Counts> = {
    ...report.injected,
    Outcomes: report.outcomes,
    Checks: Object.fromEntries(checks),
  };
  const withEvidence = (text: string) => [text, ...(report.evidence[text] ?? [])].join("\n      ");
  const sections = [
    ...Object.entries(tables).map(([title, counts]) => [title, ...formatCounts(counts)]),
    ...Object.entries(failuresOf(report)).map(([check, cases]) => [
      `FAILED: ${check}`,
      ...cases.map(withEvidence),
    ]),
  ];
  return sections.map((lines) => lines.join("\n  ")).join("\n\n");
}

function formatCounts(counts: Counts): string[] {
  return Object.entries(counts).map(([name, count]) => `${String(count).padStart(6)}  ${name}`);
}
