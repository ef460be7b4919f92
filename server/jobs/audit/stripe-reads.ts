import { setTimeout as sleep } from "node:timers/promises";
import { yieldToRequests } from "../../runtime/concurrency";
import { SetupError } from "../../runtime/settings";
import type { Page } from "../../stripe/gateway";
import type { Outcome } from "../../stripe/outcome";

const MAX_TRIES = 7;

/**
 * Undefined if Stripe has no such object. If Stripe cannot be read this throws, since an audit
 * that skipped something must not pass.
 */
export async function readPatiently<T>(read: () => Promise<Outcome<T>>): Promise<T | undefined> {
  for (let tries = 1; ; tries++) {
    const outcome = await read();
    if (outcome.kind === "ok") return outcome.value;
    if (outcome.kind === "refused" && outcome.error.code === "resource_missing") return undefined;
    if (outcome.kind === "refused" || tries === MAX_TRIES) {
      const cause = outcome.kind === "unknown" ? outcome.cause : "refused: check STRIPE_SECRET_KEY";
      throw new SetupError(`The audit is incomplete. Stripe could not be read (${cause}).`);
    }
    await sleep(100 * 2 ** tries);
  }
}

/** Yields nothing for a list of a payment that has been erased. */
export async function* pagesOf<T extends { id: string }>(
  list: (after?: string) => Promise<Outcome<Page<T>>>,
) {
  let after: string | undefined;
  let earlierIds: string[] = [];
  do {
    const page: Page<T> | undefined = await readPatiently(() => list(after));
    if (!page && !after) return;
    if (!page) {
      // The cursor's object has been erased. The one before it gives the same next page.
      after = earlierIds.pop();
      if (!after) throw new SetupError("The audit is incomplete. Stripe lost its place in a list.");
      continue;
    }
    yield page.items;
    earlierIds = page.items.slice(0, -1).map((item) => item.id);
    after = page.next;
    if (after) await yieldToRequests();
  } while (after);
}

/** A time for the `created` filter of a list. */
export function secondsBefore(time: Date | undefined, ms: number): number | undefined {
  return time && Math.floor((time.getTime() - ms) / 1000);
}
