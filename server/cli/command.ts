import nextEnv from "@next/env";
import { exitWithError } from "../fatal";

/** Runs a command with the settings that Next would read from `.env` files, and exits as it says. */
export async function runCommand(command: () => Promise<number>): Promise<void> {
  nextEnv.loadEnvConfig(process.cwd(), process.env.NODE_ENV !== "production");
  const exitCode = await command().catch(exitWithError);
  // After what was printed has left, which on a pipe is not at once.
  process.stdout.write("", () => process.exit(exitCode));
}
