import { AsyncLocalStorage } from "node:async_hooks";
import { type DestinationStream, type Logger, pino } from "pino";
import { isDatabaseUnavailable } from "../db/errors";
import { SetupError } from "./settings";

export type { Logger };

// On `globalThis`: the logger is made in one of Next's bundles, and requests run in others.
const shared = globalThis as { payonceLogFields?: AsyncLocalStorage<object> };
shared.payonceLogFields ??= new AsyncLocalStorage();
const logFields = shared.payonceLogFields;

/** Adds these fields to every line that `work` logs. */
export function withLogFields<T>(fields: object, work: () => T): T {
  return logFields.run({ ...logFields.getStore(), ...fields }, work);
}

export function createLogger(level: string, destination?: DestinationStream): Logger {
  return pino(
    { level, serializers: { err: describeError }, mixin: () => ({ ...logFields.getStore() }) },
    destination,
  );
}

/**
 * Picks fields instead of copying them all. Drizzle's errors hold the query's parameters, session
 * tokens among them, in both message and stack, and Stripe's hold the client secret.
 */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    hint: explainMissingMigration(error),
    type: error.name,
    code: "code" in error ? error.code : undefined,
    message: error.message.replace(/\nparams: .*/s, ""),
    stack: error.stack?.replace(error.message, ""),
    cause: error.cause === undefined ? undefined : describeError(error.cause),
  };
}

/** Ends a server that cannot start, or a command that cannot go on. */
export function exitWithError(err: unknown): never {
  const advice = err instanceof SetupError ? err.message : explainMissingMigration(err);
  if (advice) {
    console.error(advice);
  } else {
    const message = isDatabaseUnavailable(err) ? "Cannot reach DATABASE_URL" : "Cannot continue";
    createLogger("fatal", process.stderr).fatal({ err }, message);
  }
  process.exit(1);
}

/** What to tell a developer whose query named a table or a column that the database lacks. */
export function explainMissingMigration(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const isMissing = "code" in error && (error.code === "42P01" || error.code === "42703");
  if (!isMissing) return explainMissingMigration(error.cause);
  return `A migration seems to be missing: ${error.message}. Run \`npm run db:generate\`, then \`npm run migrate\`.`;
}
