import { existsSync } from "node:fs";
import nextEnv from "@next/env";
import { exitWithError } from "../runtime/log";

/** Adds the settings that Next would read from `.env` files to the environment. */
export function loadEnvFiles(): void {
  // An operator's shell has no NODE_ENV, and `next start` sets its own.
  const hasProductionFile = [".env.production", ".env.production.local"].some(existsSync);
  const { NODE_ENV = hasProductionFile ? "production" : "development" } = process.env;
  Object.assign(process.env, { NODE_ENV });
  nextEnv.loadEnvConfig(process.cwd(), NODE_ENV !== "production");
}

/** Runs a command with the settings from `.env` files, and exits as it says. */
export async function runCommand(command: () => Promise<number>): Promise<void> {
  loadEnvFiles();
  const { DATABASE_URL = "" } = process.env;
  console.error(
    `Database: ${DATABASE_URL.replace(/\?.*$/, "").replace(/^.*@/, "") || "the embedded one"}`,
  );
  const exitCode = await command().catch(exitWithError);
  // Waits for stdout to flush, which is asynchronous on a pipe.
  process.stdout.write("", () => process.exit(exitCode));
}
