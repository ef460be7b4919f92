import { randomUUID } from "node:crypto";
import pTimeout from "p-timeout";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import type { Config } from "../runtime/config";
import { type Logger, withLogFields } from "../runtime/log";
import { count, inSpan } from "../runtime/telemetry";
import { type Answer, createAnswerCipher } from "./answer";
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

  function replay(request: KeyedRequest, answer: Answer): Result {
    note(request, "replay");
    return { answer, isFinal: true, isReplay: true };
  }

  async function claimOrWait(request: KeyedRequest, handler: Handler): Promise<Result> {
    const { customerId, key, fingerprint } = request;
    let deadline = performance.now() + waitMs;
    for (;;) {
      const lease = { customerId, key, fingerprint, owner: randomUUID() };
      const state = (await store.claim(lease)) ?? stillRunning();
      const known = state.fingerprint === null ? undefined : state;
      if (known && known.fingerprint !== fingerprint) throw keyReused();
      if (known?.answer) return replay(request, cipher.open(request, known.answer));

      if (!known || (!known.isLeased && (await store.takeOver(lease)))) {
        // A key that was released has no owner. This one's had died or stalled.
        if (known?.owner) note(request, "takeover");
        const run = () => runAsOwner({ db, store, cipher }, lease, handler);
        const reply = await whileRenewing(lease, run);
        if (reply) return { answer: reply.answer, isFinal: reply.isFinal, isReplay: false };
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

  function shareWithTwins(request: KeyedRequest, handler: Handler): Promise<Result> {
    const name = `${scopedName(request)} ${request.fingerprint}`;
    const { result, isShared } = share(name, () => claimOrWait(request, handler));
    if (!isShared) return result;
    return pTimeout(result, { milliseconds: waitMs, fallback: stillRunning }).then((twins) =>
      twins.isFinal ? replay(request, twins.answer) : twins,
    );
  }

  // With no waiting, only the database can tell a running key from a finished one.
  const answer = waitMs === 0 ? claimOrWait : shareWithTwins;

  return (request, handler) =>
    withLogFields({ key: request.key }, () =>
      inSpan("idempotent_request", { key: request.key }, () => answer(request, handler)),
    );
}
