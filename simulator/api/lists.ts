import type Stripe from "stripe";
import type { Records } from "../state/collection";
import { noSuch } from "./errors";
import type { ListParams } from "./params";

type Listable = { id: string; created: number };

/** One page, newest first. Its cost does not grow with the records outside the page's range. */
export function listPage<T extends Listable>(
  collection: Records<T>,
  url: string,
  params: ListParams,
  matches: (record: T) => boolean = () => true,
): Stripe.ApiList<T> {
  const { limit = 10, starting_after, ending_before } = params;
  let [start, end] = createdRange(collection.all, params.created);
  if (starting_after) end = Math.min(end, cursor(collection, starting_after, "starting_after"));
  if (ending_before)
    start = Math.max(start, cursor(collection, ending_before, "ending_before") + 1);

  // Walks away from the cursor, and takes one extra record to learn whether there are more.
  const found: T[] = [];
  for (let step = 0; step < end - start && found.length <= limit; step++) {
    const record = collection.all[ending_before ? start + step : end - 1 - step];
    if (record && matches(record)) found.push(record);
  }
  const data = found.slice(0, limit);
  if (ending_before) data.reverse();
  return { object: "list", data, has_more: found.length > limit, url };
}

function cursor<T extends Listable>(collection: Records<T>, id: string, param: string): number {
  const position = collection.positionOf(id);
  if (position === undefined) throw noSuch("object", id, param);
  return position;
}

function createdRange(
  records: readonly Listable[],
  created: ListParams["created"] = {},
): [start: number, end: number] {
  const range = typeof created === "number" ? { gte: created, lte: created } : created;
  const { gt = -1, gte = 0, lt = Infinity, lte = Infinity } = range;
  return [
    countCreatedBefore(records, Math.max(gt + 1, gte)),
    countCreatedBefore(records, Math.min(lt, lte + 1)),
  ];
}

function countCreatedBefore(records: readonly Listable[], seconds: number): number {
  let [low, high] = [0, records.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((records[middle]?.created ?? Infinity) < seconds) low = middle + 1;
    else high = middle;
  }
  return low;
}
