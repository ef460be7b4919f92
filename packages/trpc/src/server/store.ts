// The protocol: claim a key, run its handler behind a fence, store the answer, and replay it.
import { randomUUID } from "node:crypto";
import type { PgTransactionConfig } from "drizzle-orm/pg-core";
import pTimeout from "p-timeout";
import { createCipher, fingerprintOf, nameOf, type RowKey, storedScopeOf } from "./crypto.ts";
import { isKeyReused, keyReused, stillRunning } from "./errors.ts";
import { createHeartbeat, createKeyWaiter } from "./leases.ts";
import { readSettings } from "./settings.ts";
import { createQueries, type Lease } from "./table.ts";
import type {
  Answer,
  AnyDatabase,
  Call,
  KeyedRequest,
  KeyStore,
  KeyStoreOptions,
  TransactionOf,
} from "./types.ts";

/** The first caller is served from the stored text too, so that every caller gets the same bytes. */
interface Reply {
  text: string;
  isFinal: boolean;
  isReplay?: true;
}

/** A request that its duplicates in this process wait for. */
interface InFlight {
  reply: Promise<Reply>;
  /** Resolves once the database has shown that the key has no answer yet. */
  running: Promise<void>;
  sharedUntil: number;
}

/** A handler runs again in one request only if its claim was lost. This bounds that loop. */
const MAX_RUNS_PER_REQUEST = 2;

const NOT_FINAL =
  "ctx.finish returned an output that is not final. No answer would be stored, and each retry " +
  "would repeat the effect. Use ctx.transaction.";

const OVERLAP = "ctx.finish must be the last transaction, and another was still open.";

/** Make one for each database and process: duplicates that share a store share one wait. */
export function createKeyStore<Db extends AnyDatabase>(
  options: KeyStoreOptions<Db>,
): KeyStore<TransactionOf<Db>> {
  type Tx = TransactionOf<Db>;
  const settings = readSettings(options);
  const { db, transformer, waitMs, leaseMs, maxRunMs, onEvent, onError } = settings;
  const queries = createQueries(settings);
  const cipher = createCipher(settings.secret, settings.fallbackSecrets);
  const heartbeat = createHeartbeat(queries, settings);
  const waitForKey = createKeyWaiter(queries, settings);
  const inFlight = new Map<string, InFlight>();

  const encode = (answer: Answer) => JSON.stringify(transformer.serialize(answer));
  const decode = (text: string) => transformer.deserialize(JSON.parse(text)) as Answer;

  async function runOnce(call: Call<Tx>) {
    const { idempotencyKey: key, ...input } = call.input;
    const fingerprint = fingerprintOf(call.path, transformer.serialize(input));
    const request = { scope: call.scope, key, fingerprint };
    const row = { scope: storedScopeOf(call.scope), key };
    // With no waiting, only the database can tell a running key from a finished one.
    const reply = await (waitMs === 0 ? claimOrWait : shareInProcess)(call, request, row);
    if (reply.isReplay) onEvent("replay", request);
    return { answer: decode(reply.text), isReplay: reply.isReplay === true };
  }

  /** Duplicates in one process wait for the first of them, and cost the database nothing. */
  async function shareInProcess(call: Call<Tx>, request: KeyedRequest, row: RowKey) {
    const name = `${nameOf(row)} ${request.fingerprint}`;
    const first = inFlight.get(name);
    // Not one that hangs: its key must be taken over, in this process as in any other.
    if (first && performance.now() < first.sharedUntil) {
      // A key that has finished must never answer 409, however slow the read of its answer is.
      const fallback = () =>
        Promise.race([first.reply, first.running.then(() => Promise.reject(stillRunning()))]);
      const reply = await pTimeout(first.reply, { milliseconds: waitMs, fallback });
      return reply.isFinal ? ({ ...reply, isReplay: true } satisfies Reply) : reply;
    }
    let onRunning = () => {};
    const running = new Promise<void>((resolve) => {
      onRunning = resolve;
    });
    const reply = claimOrWait(call, request, row, onRunning);
    inFlight.set(name, { reply, running, sharedUntil: performance.now() + maxRunMs });
    try {
      return await reply;
    } finally {
      if (inFlight.get(name)?.reply === reply) inFlight.delete(name);
    }
  }

  async function claimOrWait(
    call: Call<Tx>,
    request: KeyedRequest,
    row: RowKey,
    onRunning = () => {},
  ): Promise<Reply> {
    const { fingerprint } = request;
    let deadline = performance.now() + waitMs;
    for (let runs = 0; runs < MAX_RUNS_PER_REQUEST; ) {
      const lease = { ...row, fingerprint, owner: randomUUID() };
      const found = (await queries.claim(lease)) ?? (await queries.claim(lease));
      if (!found) break;
      const isNew = found.fingerprint === null;
      if (!isNew && found.fingerprint !== fingerprint) throw keyReused();
      if (found.answer !== null) {
        return { text: cipher.decrypt(row, found.answer), isFinal: true, isReplay: true };
      }
      onRunning();

      if (isNew || (!found.isLeased && (await queries.takeOver(lease)))) {
        // A key that was released has no owner. This one's had died or stalled.
        if (found.owner) onEvent("takeover", request);
        heartbeat.start(lease);
        const reply = await runAsOwner(call, request, lease).finally(() => heartbeat.stop(lease));
        if (reply) return reply;
        // The key has another owner, so from here on this request is one more duplicate.
        runs++;
        deadline = performance.now() + waitMs;
      } else if (performance.now() < deadline) {
        await waitForKey(row, deadline);
      } else {
        break;
      }
    }
    throw stillRunning();
  }

  /** Runs the handler and records how it ended. Undefined means that the key was lost. */
  async function runAsOwner(call: Call<Tx>, request: KeyedRequest, lease: Lease) {
    const report = (message: string, cause?: unknown) =>
      void onError(new Error(`${message} (${call.path}, key ${lease.key})`, { cause }));
    let reply: Reply;
    try {
      const ending = await runHandler(call, request, lease, report);
      if (ending.isStored) return ending.reply;
      reply = ending.reply;
    } catch (error) {
      const refusal = call.finalRefusalOf?.(error);
      if (!refusal) {
        // Keeping the fingerprint of a request that reused a key would lock out the rightful one.
        const letGo = isKeyReused(error) ? queries.forget : queries.release;
        const wasOwner = await letGo(lease).catch((databaseError) => {
          report("A handler failed, and its key could not be freed", error);
          throw databaseError;
        });
        if (wasOwner) throw error;
        return report("Lost a key to another owner", error);
      }
      try {
        reply = { text: encode({ refusal }), isFinal: true };
      } catch (encodingError) {
        await queries.release(lease);
        throw encodingError;
      }
    }
    const wasOwner = reply.isFinal
      ? await queries.storeAnswer(db, lease, cipher.encrypt(lease, reply.text))
      : await queries.release(lease);
    return wasOwner ? reply : report("Lost a key to another owner");
  }

  /** Gives the handler transactions that commit only while `lease` owns the key. */
  async function runHandler(
    call: Call<Tx>,
    idempotency: KeyedRequest,
    lease: Lease,
    report: (message: string, cause: unknown) => void,
  ): Promise<{ reply: Reply; isStored: boolean }> {
    const open = new Set<Promise<unknown>>();
    let stored: Reply | undefined;
    let hasEnded = false;

    const replyWith = (data: unknown): Reply => ({
      text: encode({ data }),
      isFinal: call.isFinal?.(data) ?? true,
    });

    const fenced =
      (isFinish: boolean) =>
      <T>(work: (tx: Tx) => Promise<T>, config?: PgTransactionConfig): Promise<T> => {
        const commit = async () => {
          const name = isFinish ? "ctx.finish" : "ctx.transaction";
          if (stored) throw new Error(`${name} was called after ctx.finish had committed.`);
          if (hasEnded) throw new Error(`${name} was called after its handler had ended.`);
          if (isFinish && open.size > 0) throw new Error(OVERLAP);
          let reply: Reply | undefined;
          const result = await db.transaction(async (tx) => {
            const result = await work(tx);
            if (isFinish) reply = replyWith(await call.parseOutput(result));
            if (reply && !reply.isFinal) throw new Error(NOT_FINAL);
            // The answer would fence out the other transaction, and stand without its writes.
            if (reply && open.size > 1) throw new Error(OVERLAP);
            // The fence comes last, so that the key's row is locked only during the commit.
            const isOwner = reply
              ? await queries.storeAnswer(tx, lease, cipher.encrypt(lease, reply.text))
              : await queries.renew(tx, lease, heartbeat.isRenewing(lease) ? leaseMs : 0);
            if (!isOwner) throw new Error(`${name} rolled back: its key has another owner.`);
            return result;
          }, config);
          stored ??= reply;
          return result;
        };
        const committing = commit();
        open.add(committing);
        return committing.finally(() => open.delete(committing));
      };

    try {
      const data = await call.run({
        idempotency,
        transaction: fenced(false),
        finish: fenced(true),
      });
      // A forgotten `await` must not store a success whose effect is then rolled back.
      if (open.size > 0) await Promise.all(open);
      return { reply: stored ?? replyWith(data), isStored: stored !== undefined };
    } catch (error) {
      await Promise.allSettled(open);
      if (!stored) throw error;
      report("A handler failed after ctx.finish, whose answer stands", error);
      return { reply: stored, isStored: true };
    } finally {
      hasEnded = true;
    }
  }

  return { runOnce, prune: queries.prune };
}
