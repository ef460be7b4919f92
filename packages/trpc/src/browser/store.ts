import type { Transformer } from "../protocol.ts";
import type { Attempt } from "./types.ts";

export interface AttemptStore<Input> {
  load(): Attempt<Input> | null;
  save(attempt: Attempt<Input> | null): void;
}

export type KeyValueStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

/**
 * Keeps one attempt under `name`. Storage that is blocked, full or corrupt counts as empty, and
 * the runner then learns of a live payment from the server. The storage comes from a function
 * because a browser that blocks it throws on the mere mention of `sessionStorage`.
 */
export function createAttemptStore<Input>(
  name: string,
  getStorage: () => KeyValueStorage,
  transformer?: Transformer,
): AttemptStore<Input> {
  return {
    load() {
      try {
        const json = JSON.parse(getStorage().getItem(name) ?? "null");
        const stored = transformer && json ? transformer.deserialize(json) : json;
        const isAttempt = typeof stored?.key === "string" && Number.isFinite(stored.startedAt);
        return isAttempt ? stored : null;
      } catch {
        return null;
      }
    },
    save(attempt) {
      try {
        // Removed first, so that a failed write cannot leave behind a version from before a cancel.
        getStorage().removeItem(name);
        if (!attempt) return;
        getStorage().setItem(name, JSON.stringify(transformer?.serialize(attempt) ?? attempt));
      } catch {
        // The runner still has the attempt in memory.
      }
    },
  };
}

/** The browser tab's own store for the attempt of this name. */
export const createTabStore = <Input>(name: string, transformer?: Transformer) =>
  createAttemptStore<Input>(`payonce:${name}`, () => sessionStorage, transformer);
