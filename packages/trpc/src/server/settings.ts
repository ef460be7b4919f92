import { jsonOnly } from "../protocol.ts";
import type { AnyDatabase, KeyStoreOptions } from "./types.ts";

const MIN_SECRET_LENGTH = 32;
/** The longest delay that a timer takes. */
const MAX_NUMBER = 2 ** 31 - 1;

export type Settings = ReturnType<typeof readSettings>;

/** Fills in the defaults, and refuses at start-up what would otherwise fail under load. */
export function readSettings(options: KeyStoreOptions<AnyDatabase>) {
  return {
    db: checkDatabase(options.db),
    secret: checkSecret("secret", options.secret),
    fallbackSecrets: (options.fallbackSecrets ?? []).map((secret, index) =>
      checkSecret(`fallbackSecrets[${index}]`, secret),
    ),
    transformer: options.transformer ?? jsonOnly,
    waitMs: checkNumber("waitMs", options.waitMs ?? 5_000, 0),
    leaseMs: checkNumber("leaseMs", options.leaseMs ?? 6_000, 100),
    maxRunMs: checkNumber("maxRunMs", options.maxRunMs ?? 5 * 60_000, 100),
    retentionHours: checkNumber("retentionHours", options.retentionHours ?? 7 * 24, 1),
    nameStatements: options.nameStatements ?? true,
    onEvent: options.onEvent ?? (() => {}),
    onError: options.onError ?? ((error: Error) => console.error(error)),
  };
}

function checkDatabase(db: AnyDatabase & { $primary?: AnyDatabase; $client?: object }) {
  if (typeof db?.transaction !== "function") {
    throw new TypeError("`db` must be a Drizzle database for PostgreSQL.");
  }
  // One request's claim would run inside another's transaction, and turn off its disk flush.
  if (db.$client && "escapeIdentifier" in db.$client) {
    throw new TypeError("`db` needs a node-postgres Pool. On one Client, transactions overlap.");
  }
  // Drizzle's `withReplicas` would send the claim to a replica.
  return db.$primary ?? (db as AnyDatabase);
}

function checkSecret(name: string, secret: unknown): string {
  if (typeof secret === "string" && secret.length >= MIN_SECRET_LENGTH) return secret;
  throw new TypeError(
    `\`${name}\` must have at least ${MIN_SECRET_LENGTH} characters. ` +
      "Make one with `openssl rand -base64 32`.",
  );
}

function checkNumber(name: string, value: number, min: number): number {
  if (Number.isInteger(value) && value >= min && value <= MAX_NUMBER) return value;
  throw new RangeError(`\`${name}\` must be a whole number from ${min} to ${MAX_NUMBER}.`);
}
