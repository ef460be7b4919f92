import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { unavailable } from "../refusal";
import type { Page } from "../stripe/gateway";
import { describeOutcome, type Outcome } from "../stripe/outcome";
import { raiseAlarm } from "./alarms";
import type { PaymentDependencies } from "./dependencies";

/** Requests run side by side, so rows are not committed quite in the order of Stripe's lists. */
const OVERLAP_SECONDS = 60;
/** A sweep that fails starts again from the first page, so a long one must outlast a stray 429. */
const RETRY_PAUSES_MS = [100, 400];
/** Few enough to stay well under Stripe's rate limit. */
const CALLS_AT_ONCE = 5;

/**
 * Reads one of Stripe's lists back to just before the newest object that the database remembers, and
 * at least to `readTo`. Returns the others, oldest first, so that an interrupted sweep leaves no gap
 * behind it. Times are in seconds: an item's on Stripe's clock, a row's and `readTo` on the database's.
 */
export async function listForgotten<Item extends { id: string; created: number }>(
  deps: PaymentDependencies,
  list: (after?: string) => Promise<Outcome<Page<Item>>>,
  findKnown: (ids: string[]) => Promise<{ id: string | null; created: number }[]>,
  { readTo = Infinity, isOurs = (_: Item): boolean => true } = {},
): Promise<Item[]> {
  const forgotten: Item[] = [];
  let newestKnown = -Infinity;
  // An object is made after its row, so the smallest difference is nearest to that of the clocks.
  let stripeLead = Infinity;
  let after: string | undefined;
  do {
    const { items, next } = await readPage(deps, () => list(after));
    const rows = await findKnown(items.map((it) => it.id));
    for (const item of items) {
      const row = rows.find(({ id }) => id === item.id);
      if (row) {
        newestKnown = Math.max(newestKnown, item.created);
        stripeLead = Math.min(stripeLead, item.created - row.created);
      } else if (isOurs(item)) {
        forgotten.push(item);
      }
    }
    const end = Math.min(newestKnown, readTo + stripeLead) - OVERLAP_SECONDS;
    after = items.some((it) => it.created < end) ? undefined : next;
  } while (after);
  return forgotten.reverse();
}

async function readPage<Item>(deps: PaymentDependencies, read: () => Promise<Outcome<Page<Item>>>) {
  let page = await read();
  for (const pauseMs of RETRY_PAUSES_MS) {
    if (page.kind === "ok" || page.kind === "refused") break;
    await sleep(pauseMs);
    page = await read();
  }
  // A refused key or permission has an alarm of its own.
  if (page.kind === "refused" && ![401, 403].includes(page.error.status ?? 0)) {
    const message = `No payment can start until Stripe's lists are read, and that was ${describeOutcome(page)}.`;
    const subject = new Date().toISOString().slice(0, 10);
    await raiseAlarm(deps, { kind: "sweep_failed", subject, message });
  }
  if (page.kind !== "ok") throw unavailable();
  return page.value;
}

/** No payment starts during a sweep, so its many small calls go side by side, each with retries. */
export function callForEach<Item, Result>(items: Item[], call: (item: Item) => Promise<Result>) {
  const queue = new PQueue({ concurrency: CALLS_AT_ONCE });
  const patiently = (item: Item) =>
    RETRY_PAUSES_MS.reduce(
      (trying, pauseMs) => trying.catch(() => sleep(pauseMs).then(() => call(item))),
      call(item),
    );
  return queue.addAll(items.map((item) => () => patiently(item))).finally(() => queue.clear());
}
