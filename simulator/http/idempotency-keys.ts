import { createHash } from "node:crypto";
import stringify from "safe-stable-stringify";
import { invalidRequest } from "../api/errors";
import type { RawParams } from "../api/parse-params";
import type { Account, StoredReply } from "../state/account";
import { errorReply, KEY_IN_USE, type Reply } from "./replies";

const MAX_KEY_LENGTH = 255;

export type KeyedCall = { key: string | null; path: string; params: RawParams; requestId: string };

export class IdempotencyKeys {
  // Not saved: a request that was running when the process died has done nothing.
  private readonly inUse = new Set<string>();

  constructor(private readonly account: Account) {}

  /** The reply that the key dictates, or undefined if the request is free to run. */
  lookUp({ key, path, params }: KeyedCall): Reply | undefined {
    if (key === null) return undefined;
    if (key.length > MAX_KEY_LENGTH) {
      return errorReply(invalidRequest(`Keys can have up to ${MAX_KEY_LENGTH} characters.`));
    }
    if (this.inUse.has(key)) return KEY_IN_USE;
    const stored = this.account.replies.get(key);
    if (!stored || this.account.hasExpired(stored)) return undefined;
    if (stored.path !== path) return mismatch(`for the endpoint ${stored.path}`);
    if (stored.paramsDigest !== digest(params)) return mismatch("with other parameters");
    const headers = { ...storedHeaders(stored), "Idempotent-Replayed": "true" };
    return { status: stored.status, body: stored.body, headers };
  }

  claim({ key }: KeyedCall): void {
    if (key !== null) this.inUse.add(key);
  }

  release({ key }: KeyedCall): void {
    if (key !== null) this.inUse.delete(key);
  }

  store({ key, path, params, requestId }: KeyedCall, { status, body }: Reply): Reply {
    if (key === null) return { status, body };
    const storedAtMs = this.account.nowMs();
    const paramsDigest = digest(params);
    const stored = { id: key, path, paramsDigest, requestId, storedAtMs, status, body };
    this.account.replies.put(stored);
    return { status, body, headers: storedHeaders(stored) };
  }
}

function storedHeaders({ id, requestId }: StoredReply) {
  // A retry could only replay this reply, even a 500.
  return { "Idempotency-Key": id, "Original-Request": requestId, "Stripe-Should-Retry": "false" };
}

function mismatch(firstUse: string): Reply {
  const message = `This idempotency key was first used ${firstUse}, and can only be used so.`;
  return errorReply(invalidRequest(message, { type: "idempotency_error" }), {
    "Stripe-Should-Retry": "false",
  });
}

function digest(params: RawParams): string {
  return createHash("sha256").update(stringify(params)).digest("base64");
}
