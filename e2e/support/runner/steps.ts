import { nextScript } from "../app-server";
import { cleanEnvironment, type Settings } from "../environment";
import { exitCodeFor, startProcess } from "../processes";

/** Runs a Node script with its output on the terminal. Resolves to whether it succeeded. */
export async function runStep(title: string, args: string[], settings?: Settings) {
  console.log(`\n== ${title}`);
  const step = startProcess(process.execPath, args, {
    env: cleanEnvironment(settings),
    stdio: "inherit",
    orphanSignal: "INT",
  });
  return (await step.exited) === 0;
}

export function lint(): Promise<boolean> {
  return runStep("Lint", ["node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"]);
}

export async function checkTypes(): Promise<boolean> {
  // A fresh clone lacks the declarations that Next generates.
  if (!(await runStep("Route types", [nextScript, "typegen"]))) return false;
  return runStep("Types", ["node_modules/typescript/bin/tsc"]);
}

export function build(): Promise<boolean> {
  return runStep("Build", [nextScript, "build"]);
}

/** Ends the run at once. Everything that it started is cleaned up by `runIfAbandoned`. */
export function exitOnInterrupt(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(exitCodeFor(signal)));
  }
}
