import { stripVTControlCharacters } from "node:util";
import type { Reporter, TestCase } from "vitest/node";

declare module "vitest" {
  interface TaskMeta {
    /** The test was skipped because the account does not offer its method. */
    isInactive?: boolean;
  }
}

const NOT_CHECKABLE = `The check cannot show these, so they rest on Stripe's documentation:
  - a 500 is stored under its key, and may have charged
  - a key is kept for 24 hours, and a token for 12
  - a payment with Link, and a customer's approval or refusal at their bank
Signed webhooks need an endpoint. Try them by paying in the shop while \`stripe listen\` runs.`;

const INACTIVE_ADVICE =
  "activate their methods in Stripe's Dashboard and check again, or leave them off in the console.";

const LABELS = { passed: "held", failed: "FAILED", skipped: "not seen", inactive: "inactive" };
const INDENT = " ".repeat(12);

type Problem = { message: string; diff?: string };

/** Prints each contract test as an assumption that held or did not. */
export function reportAssumptions() {
  const counts = { passed: 0, failed: 0, skipped: 0, inactive: 0 };
  let hasPassed = false;

  function printTest(test: TestCase): void {
    const result = test.result();
    const ending = result.state === "pending" ? "failed" : result.state;
    const state = ending === "skipped" && test.meta().isInactive ? "inactive" : ending;
    counts[state]++;
    console.log(`  ${LABELS[state].padEnd(10)}${test.name}`);
    if (result.state === "skipped" && result.note) printProblem({ message: result.note });
    result.errors?.forEach(printProblem);
  }

  const reporter: Reporter = {
    onTestModuleEnd(module) {
      for (const suite of module.children.suites()) {
        console.log(`\n${suite.name}`);
        for (const test of suite.children.allTests()) printTest(test);
      }
    },
    onTestRunEnd(modules, unhandledErrors, reason) {
      const strayErrors = [...modules.flatMap((module) => module.errors()), ...unhandledErrors];
      if (strayErrors.length > 0) console.log("\nThe check itself failed:");
      strayErrors.forEach(printProblem);
      const { passed: held, failed, skipped: unseen, inactive } = counts;
      hasPassed = reason === "passed" && strayErrors.length === 0 && !failed && Boolean(held);
      console.log(`\n${NOT_CHECKABLE}\n`);
      console.log(`${held} held, ${failed} failed${unseen ? `, ${unseen} not seen` : ""}.`);
      if (inactive) console.log(`${inactive} not tried: ${INACTIVE_ADVICE}`);
      if (failed) console.log("Do not take live payments until you know why.");
    },
  };
  return { reporter, hasPassed: () => hasPassed };
}

function printProblem({ message, diff }: Problem): void {
  const text = stripVTControlCharacters(diff ? `${message}\n${diff}` : message);
  console.log(text.replace(/_secret_\w+/g, "_secret_…").replace(/^/gm, INDENT));
}
