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
  // Where the build looks for it, which then does not check every file a second time.
  const cache = ["--tsBuildInfoFile", ".next/cache/.tsbuildinfo"];
  return runStep("Types", ["node_modules/typescript/bin/tsc", ...cache]);
}

export function build(): Promise<boolean> {
  return runStep("Build", [nextScript, "build"]);
}

/** Runs a command's `main`, whose result decides the exit code. */
export async function runCommand(main: () => Promise<boolean>): Promise<void> {
  // Leaving at once is safe: `runIfAbandoned` cleans up everything that was started.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(exitCodeFor(signal)));
  }
  try {
    process.exitCode = (await main()) ? 0 : 1;
  } catch (error) {
    const { message, cause } = error as Error;
    console.error(message, cause ?? "");
    process.exitCode = 1;
  }
}
