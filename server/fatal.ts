import { isDatabaseUnavailable } from "./db/errors";
import { createLogger } from "./log";
import { SetupError } from "./settings";

/** Ends a server that cannot start, or a command that cannot go on. */
export function exitWithError(err: unknown): never {
  if (err instanceof SetupError) {
    console.error(err.message);
  } else {
    const message = isDatabaseUnavailable(err) ? "Cannot reach DATABASE_URL" : "Cannot continue";
    createLogger("fatal", process.stderr).fatal({ err }, message);
  }
  process.exit(1);
}
