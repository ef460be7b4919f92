import type { TRPCErrorFormatter, TRPCErrorShape } from "@trpc/server";
import type { PgDatabase, PgTransactionConfig } from "drizzle-orm/pg-core";
import type { Transformer } from "../protocol.ts";
import type { Refusal } from "./errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: Drizzle's types for a driver and a schema are invariant
export type AnyDatabase = PgDatabase<any, any, any>;

export type TransactionOf<Db extends AnyDatabase> = Parameters<Parameters<Db["transaction"]>[0]>[0];

export interface KeyStoreOptions<Db extends AnyDatabase> {
  db: Db;
  /** Encrypts stored answers. At least 32 characters. */
  secret: string;
  /** Earlier secrets, which only decrypt. */
  fallbackSecrets?: string[];
  /** The one given to `initTRPC`, if any. */
  transformer?: Transformer;
  /** How long a duplicate waits for the answer before it gets a 409. Default 5 seconds. */
  waitMs?: number;
  /** How soon a dead process loses its keys. Default 6 seconds. */
  leaseMs?: number;
  /** How long a running handler's lease is renewed. Default 5 minutes. */
  maxRunMs?: number;
  /** How long after its first request `prune` keeps a key. Default 7 days. */
  retentionHours?: number;
  /** False for node-postgres behind a pooler that cannot keep named statements. */
  nameStatements?: boolean;
  onEvent?(event: "replay" | "takeover", request: KeyedRequest): void;
  /** Gets each error that no caller will see. Default `console.error`. */
  onError?(error: Error): void;
}

export interface ProcedureOptions<Context> {
  /** Whose key it is, such as a user's id. Any text will do. With none, the call gets a 401. */
  scope(ctx: Context, key: string): Scope | Promise<Scope>;
  /** The one given to `initTRPC`, if any. What it makes of a final refusal is stored. */
  errorFormatter?: TRPCErrorFormatter<Context, TRPCErrorShape>;
  /** False for an output that can still change, which is sent but not stored. Default true. */
  isFinal?(output: unknown): boolean;
  /** By default a header goes to `ctx.resHeaders` or `ctx.res`, if the context has either. */
  setHeader?(ctx: Context, name: "Idempotent-Replayed" | "Retry-After", value: string): void;
}

type Scope = string | null | undefined;

export interface KeyedRequest {
  scope: string;
  key: string;
  /** A hash of the procedure's path and its input. */
  fingerprint: string;
}

/** How a handler writes. Both roll back if the key has passed to another request meanwhile. */
export interface Fence<Tx, Output = unknown> {
  /** A retry runs this again, so it must find its own earlier work. */
  transaction<T>(work: (tx: Tx) => Promise<T>, config?: PgTransactionConfig): Promise<T>;
  /** Stores what `work` returns as the answer, in the same commit as its effect. */
  finish<T extends Output>(work: (tx: Tx) => Promise<T>, config?: PgTransactionConfig): Promise<T>;
}

/** What a handler finds in `ctx`, beside the app's own context. */
export interface KeyedContext<Tx, Output = unknown> extends Fence<Tx, Output> {
  idempotency: KeyedRequest;
}

export interface Call<Tx> {
  scope: string;
  path: string;
  /** As it was sent. With defaults filled in, a deploy that added one would make a retry differ. */
  input: { idempotencyKey: string };
  run(ctx: KeyedContext<Tx>): Promise<unknown>;
  /** Validates what is given to `finish`, and drops what the client must not see. */
  parseOutput(output: unknown): unknown;
  isFinal?: ((output: unknown) => boolean) | undefined;
  /** What to store for an error that no retry can change. Any other error frees the key. */
  finalRefusalOf?(error: unknown): Refusal | undefined;
}

export type Answer = { data: unknown } | { refusal: Refusal };

export interface KeyStore<Tx> {
  /** Resolves to the key's one answer, and runs the call only if no other request has. */
  runOnce(call: Call<Tx>): Promise<{ answer: Answer; isReplay: boolean }>;
  /** Deletes keys older than `retentionHours`, and counts them. `signal` stops it after a batch. */
  prune(options?: { signal?: AbortSignal }): Promise<number>;
}
