import nextEnv from "@next/env";
import { exitWithError } from "../fatal";

/** Runs a command with the settings that Next would read from `.env` files. */
export async function runCommand(command: () => Promise<void>): Promise<void> {
  nextEnv.loadEnvConfig(process.cwd(), process.env.NODE_ENV !== "production");
  await command().catch(exitWithError);
}
