import { inMutation, type Open, openBare, type Servers } from "./contender";
import { actAsTwin, timeDuplicates } from "./duplicates";
import { openField } from "./field";
import { countFlushes } from "./flushes";
import { openPayOnce } from "./payonce";
import { openTextbook } from "./textbook";
import { type Timings, timeBursts, timeFirstRequests, timeReplays } from "./timings";

export const LARGE_INPUT_BYTES = 16_000;

export type Results = Record<
  "flushes" | "first" | "large" | "hosted" | "distant" | "replay" | "burst" | "duplicates",
  Timings
>;

/** Beside the database on loopback: one as a host has it, and the first behind a long delay. */
export type Venues = Servers & { hostedUrl: string; distantUrl: string };

/** The program behind the `middleware` scenario. It prints its `Results` as JSON. */
export async function runContest(peers: Record<"steadykey" | "nodeIdempotency", Open>) {
  const servers: Venues = JSON.parse(String(process.argv[2]));
  const onPostgres: Record<string, Open> = {
    bare: inMutation(openBare),
    payonce: openPayOnce,
    textbook: inMutation(openTextbook),
    steadykey: inMutation(peers.steadykey),
  };
  const entries = {
    ...onPostgres,
    ...(servers.redisUrl && { redis: inMutation(peers.nodeIdempotency) }),
  };
  if (process.argv[3] === "twin") return actAsTwin(await openField(entries, servers));

  // Makes the tables, so that doing so is not counted.
  await (await openField(entries, servers)).close();
  const flushes: Timings = {};
  for (const [name, open] of Object.entries(entries)) {
    flushes[name] = await countFlushes(open, servers);
  }

  async function timeAt(databaseUrl: string, options: Parameters<typeof timeFirstRequests>[1]) {
    const field = await openField(onPostgres, { databaseUrl });
    return timeFirstRequests(field, options).finally(field.close);
  }

  const field = await openField(entries, servers);
  const results: Results = {
    flushes,
    // Its thousands of requests also warm the contenders up for the timings below.
    burst: await timeBursts(field),
    first: await timeFirstRequests(field),
    large: await timeFirstRequests(field, { rounds: 21, noteLength: LARGE_INPUT_BYTES }),
    replay: await timeReplays(field),
    duplicates: await timeDuplicates(field, servers),
    hosted: await timeAt(servers.hostedUrl, { rounds: 21, requests: 15 }),
    distant: await timeAt(servers.distantUrl, { rounds: 5, requests: 1 }),
  };
  await field.close();
  console.log(JSON.stringify(results));
}
