import { type Open, onPlainDrizzle, openBare, type Servers } from "./contender";
import { actAsTwin, timeDuplicates } from "./duplicates";
import { openField } from "./field";
import { countFlushes } from "./flushes";
import { openPayOnce } from "./payonce";
import { openTextbook } from "./textbook";
import {
  type Timings,
  timeBursts,
  timeFirstRequests,
  timeReplayBursts,
  timeReplays,
} from "./timings";

export const LARGE_INPUT_BYTES = 16_000;
/** With the flush count and the warm-up, these end within each contender's first 3,000 requests. */
const EARLY_ROUNDS = 25;

export type Results = Record<
  "flushes" | "early" | "first" | "large" | "replay" | "burst" | "replayBurst" | "duplicates",
  Timings
>;

/** The program behind the `middleware` scenario. It prints its `Results` as JSON. */
export async function runContest(peers: Record<"steadykey" | "nodeIdempotency", Open>) {
  // As the server does. The peers run in this process, and so get the same settings.
  const servers: Servers = JSON.parse(String(process.argv[2]));
  const entries: Record<string, Open> = {
    bare: onPlainDrizzle(openBare),
    payonce: openPayOnce,
    textbook: onPlainDrizzle(openTextbook),
    steadykey: onPlainDrizzle(peers.steadykey),
    ...(servers.redisUrl && { redis: onPlainDrizzle(peers.nodeIdempotency) }),
    tunedBare: openBare,
    tunedTextbook: openTextbook,
  };
  if (process.argv[3] === "twin") return actAsTwin(await openField(entries, servers));

  // Makes the tables, so that doing so is not counted.
  await (await openField(entries, servers)).close();
  const flushes: Timings = {};
  for (const [name, open] of Object.entries(entries)) {
    flushes[name] = await countFlushes(open, servers);
  }

  const field = await openField(entries, servers);
  const results: Results = {
    flushes,
    early: await timeFirstRequests(field, { rounds: EARLY_ROUNDS }),
    // Its tens of thousands of requests also warm the contenders up for the timings below.
    burst: await timeBursts(field),
    first: await timeFirstRequests(field),
    large: await timeFirstRequests(field, { noteLength: LARGE_INPUT_BYTES }),
    replay: await timeReplays(field),
    replayBurst: await timeReplayBursts(field),
    duplicates: await timeDuplicates(field, servers),
  };
  await field.close();
  console.log(JSON.stringify(results));
}
