// The shop's use of @payonce/trpc: keys belong to customers, and each duplicate is logged.
import { createKeyStore, type Fence } from "@payonce/trpc";
import { plainJson } from "@/lib/protocol";
import type { Database } from "../db/client";
import type { Config } from "../runtime/config";
import { type Logger, withLogFields } from "../runtime/log";
import { count, inSpan } from "../runtime/telemetry";

export { idempotencyKeySchema, keyReused } from "@payonce/trpc";

/** Keys belong to a customer, so that nobody can replay or block another's. */
export interface ScopedKey {
  customerId: string;
  key: string;
}

export interface KeyedRequest extends ScopedKey {
  fingerprint: string;
}

/** What `idempotentProcedure` adds to a handler's `ctx`. */
export interface KeyedContext<Output = unknown> extends Fence<Database, Output> {
  request: KeyedRequest;
}

export function createKeys(
  { db, config, log }: { db: Database; config: Config; log: Logger },
  observe: (key: ScopedKey, event: "takeover" | "replay") => void,
) {
  const store = createKeyStore({
    ...config.idempotency,
    db,
    secret: config.appSecret,
    fallbackSecrets: config.fallbackSecrets,
    transformer: plainJson,
    onEvent(event, { scope, key }) {
      log.info(event);
      count("duplicates", { event });
      observe({ customerId: scope, key }, event);
    },
    onError: (err) => log.warn({ err }, err.message),
  });

  const runOnce: typeof store.runOnce = (call) => {
    const fields = { key: call.input.idempotencyKey };
    return withLogFields(fields, () =>
      inSpan("idempotent_request", fields, () => store.runOnce(call)),
    );
  };
  return { ...store, runOnce };
}
