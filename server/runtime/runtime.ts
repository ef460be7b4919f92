import type { Sql } from "postgres";
import type { Lab } from "@/lib/lab";
import type { Database } from "../db/client";
import type { Config } from "./config";
import type { Readiness } from "./health";
import type { Logger } from "./log";

/** What a process opens once, at start. */
export interface Runtime {
  config: Config;
  db: Database;
  /** The postgres.js client under `db`. */
  pool: Sql;
  /** With no time limit on a statement, for migrations and the audit. */
  patientDb: Database;
  checkReadiness(): Promise<Readiness>;
  /** Only where the reconciler runs in this process. */
  wakeReconciler?(): void;
  log: Logger;
  installationId: string;
  /** Only where `next dev` has started its own simulator. */
  lab?: Lab;
}

/** On `globalThis`, because Next gives boot, routes and pages each their own copy of a module. */
export const processState = globalThis as { payonceRuntime?(): Promise<Runtime> };
