import { randomUUID } from "node:crypto";
import pTimeout from "p-timeout";
import type { Config } from "../config";
import type { Database } from "../db/client";
import { type Logger, withLogFields } from "../log";
import { Refusal } from "../refusal";
import { createSharing } from "../share-in-flight";
import { count, inSpan } from "../telemetry";
import { createAnswerCipher } from "./answer";
import { createHeartbeat } from "./heartbeat";
import { type KeyedRequest, keyReused, scopedName } from "./key";
import { createKeyStore } from "./key-store";
import { type Handler, type Reply, runAsOwner } from "./run-as-owner";
import { createWaitingRoom } from "./waiting-room";

export interface Result extends Reply {
  isReplay: boolean;
}

export type RunOnce = (request: KeyedRequest, handler: Handler) => Promise<Result>;

interface Dependencies {
  db: Database;
  config: Config;
  log: Logger;
  observe(request: KeyedRequest, event: "takeover" | "replay"): void;
}

function stillRunning(): never {
  throw new Refusal("CONFLICT", "A request with this idempotencyKey is still running.", {
    reason: "still_running",
    retryAfterSeconds: 1,
  });
}

/** Gives each request its key's one answer, running the handler only if nobody else has. */
export function createRunOnce({ db, config, log, observe }: Dependencies): RunOnce {
  const { waitMs, leaseMs } = config.idempotency;
  const store = createKeyStore(db, leaseMs);
  const cipher = createAnswerCipher(config.appSecret, config.fallbackSecrets);
  const whileRenewing = createHeartbeat(store, leaseMs, log);
  const waitForKey = createWaitingRoom(store);
  const share = createSharing<Result>();

  function note(request: KeyedRequest, event: "takeover" | "replay"): void {
    log.info(event);
    count("duplicates", { event });
    observe(request, event);
  }

  async function claimOrWait(request: KeyedRequest, handler: Handler): Promise<Result> {
    let deadline = performance.now() + waitMs;
    for (;;) {
      const lease = { ...request, owner: randomUUID() };
      // The first try returns nothing if it lost to an insert too new for it to see.
      const state = (await store.claim(lease)) ?? (await store.claim(lease)) ?? stillRunning();
      if (state.fingerprint !== request.fingerprint) throw keyReused();
      if (state.answer !== null) {
        return { answer: cipher.open(request, state.answer), isFinal: true, isReplay: true };
      }

      if (state.owner === lease.owner || (!state.isLeased && (await store.takeOver(lease)))) {
        // A key that was released has no owner. This one's had died or stalled.
        if (state.owner !== null && state.owner !== lease.owner) note(request, "takeover");
        const run = () => runAsOwner({ db, store, cipher }, lease, handler);
        const reply = await whileRenewing(lease, run);
        if (reply) return { ...reply, isReplay: false };
        // Fenced out: from here on this request is one more duplicate.
        log.warn("Lost a key to another owner");
        deadline = performance.now() + waitMs;
      } else if (performance.now() < deadline) {
        await waitForKey(request, deadline);
      } else {
        stillRunning();
      }
    }
  }

  async function shareWithTwins(request: KeyedRequest, handler: Handler): Promise<Result> {
    const name = `${scopedName(request)} ${request.fingerprint}`;
    const { result, isShared } = share(name, () => claimOrWait(request, handler));
    if (!isShared) return result;
    const twins = await pTimeout(result, { milliseconds: waitMs, fallback: stillRunning });
    return { ...twins, isReplay: twins.isFinal };
  }

  // With no waiting, only the database can tell a running key from a finished one.
  const answer = waitMs === 0 ? claimOrWait : shareWithTwins;

  return (request, handler) =>
    withLogFields({ key: request.key }, () =>
      inSpan("idempotent_request", { key: request.key }, async () => {
        const result = await answer(request, handler);
        if (result.isReplay) note(request, "replay");
        return result;
      }),
    );
}
