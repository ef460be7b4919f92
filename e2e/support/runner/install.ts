import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findChromium } from "../chromium";
import { projectRoot } from "../environment";
import { findPgBouncer } from "../pgbouncer";
import { findPostgres } from "../postgres";
import { isRoot } from "../processes";

export const playwrightScript = "node_modules/@playwright/test/cli.js";

/** Whether `startPostgres` can work, after installing PostgreSQL where that is possible. */
export function ensurePostgres(): boolean {
  if (findPostgres()) return true;
  if (process.env.TEST_POSTGRES_BIN) return false;
  return installFromDebian("postgresql") && findPostgres() !== undefined;
}

/** One test needs it, and is skipped without. */
export function ensurePgBouncer(): void {
  if (!findPgBouncer()) installFromDebian("pgbouncer");
}

/** The path of a Chromium, or undefined once Playwright has a download of its own to use. */
export function ensureChromium(): string | undefined {
  const path =
    findChromium() ?? (installFromDebian("chromium-headless-shell") ? findChromium() : undefined);
  if (path || install(process.execPath, playwrightScript, "install", "chromium")) return path;
  throw new Error("Found no Chromium and could not download one. Set TEST_CHROMIUM to its path.");
}

function installFromDebian(name: string): boolean {
  if (!isRoot || !existsSync("/etc/debian_version")) return false;
  console.log(`\n== Installing ${name}`);
  // One unreachable source fails the update, though the others may have what we need.
  install("apt-get", "update");
  return install("apt-get", "install", "--yes", "--no-install-recommends", name);
}

function install(command: string, ...args: string[]): boolean {
  // Installers get the whole environment, which may name a proxy.
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(command, args, { cwd: projectRoot, env, stdio: "inherit" }).status === 0;
}
